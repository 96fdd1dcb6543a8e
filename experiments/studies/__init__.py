"""Each study is a module with a frozen dataclass ``Config`` and ``run(config, output)``."""
