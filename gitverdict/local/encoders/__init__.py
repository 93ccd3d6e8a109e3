"""The local ONNX models: where they come from and how they run."""
