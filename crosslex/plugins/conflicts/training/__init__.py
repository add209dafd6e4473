"""Training the conflict finder. Only this package needs PyTorch and scikit-learn."""
