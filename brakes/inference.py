"""Open an ONNX model, for OCR and for the embedded reader."""

import os
from typing import Any


def onnx_session(path: object) -> Any:
    # Unless this is set before it loads, onnxruntime reports its use to Microsoft.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # More threads spend CPU time in spinning, and do not survive a fork.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
