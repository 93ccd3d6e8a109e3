"""Judgments by ONNX models on this machine: encoders, ranking, skills, typed questions and their daemon."""
