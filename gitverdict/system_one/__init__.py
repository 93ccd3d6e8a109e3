"""Small judgments made on this machine, by rules and ONNX models."""
