"""The `balanced` method: changes that leave a photo's own statistics where they were."""
