from pathlib import Path

import lit.formats

config.name = "gpu-rewrite-unit"
config.test_format = lit.formats.GoogleTest(".", "Tests")
config.test_source_root = str(Path(lit_config.params["build"]) / "test/unit")
config.test_exec_root = config.test_source_root
