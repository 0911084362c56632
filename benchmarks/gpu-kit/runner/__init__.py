"""What runs the kit. It needs Python 3.9, and no package."""
