"""Word pieces, encoders, ONNX sessions and export."""
