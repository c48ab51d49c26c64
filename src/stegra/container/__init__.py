"""What is hidden and how it lies in a carrier: the payload, the envelope, the layouts and the capacity."""
