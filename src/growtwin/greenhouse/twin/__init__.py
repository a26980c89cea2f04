"""The neural twin: trained in torch, run with ONNX Runtime."""
