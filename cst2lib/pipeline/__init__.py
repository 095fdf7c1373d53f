"""CST²: feature templates, the equations, the fast kernel, the trainer and its presets."""
