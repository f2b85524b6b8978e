"""The three neural networks, in PyTorch Lightning. Only training imports this package."""
