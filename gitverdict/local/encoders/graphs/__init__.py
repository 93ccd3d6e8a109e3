"""Published checkpoints as ONNX graphs, made without torch. Each reads one unpadded text at a time."""
