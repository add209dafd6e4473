"""Changes to an index: taking documents in, and keeping the model and the entries in step with them."""
