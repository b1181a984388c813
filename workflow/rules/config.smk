# config.yaml, with any `--configfile` laid over it.

import sys

from tailsets.study.yaml_checks import check_yaml

try:
    for path in ["config.yaml", *workflow.config_settings.configfiles]:
        check_yaml(path)
except ValueError as error:
    sys.exit(f"Error: {error}")


configfile: "config.yaml"
