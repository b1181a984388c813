# config.yaml, with any `--configfile` laid over it.

import os
import sys

from tailsets.study.yaml_checks import check_yaml

try:
    for path in filter(os.path.isfile, ["config.yaml", *workflow.config_settings.configfiles]):
        check_yaml(path)
except ValueError as error:
    sys.exit(f"Error: {error}")


configfile: "config.yaml"
