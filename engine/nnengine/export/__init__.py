"""Taking a model away: as code, as ONNX, as tables and as pictures."""
