"""What is hidden and how it lies in a carrier: the payload, the envelope, locks, layouts and capacity."""
