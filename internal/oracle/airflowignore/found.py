"""Prints, for each SYNTAX=FOLDER, one line with the Python files that Airflow looks into."""

import os
import sys
import warnings

from airflow._shared.module_loading.file_discovery import find_path_from_directory

warnings.simplefilter("ignore")  # Airflow logs them to standard output
for argument in sys.argv[1:]:
    syntax, folder = argument.split("=", 1)
    paths = find_path_from_directory(folder, ".airflowignore", syntax)
    print(*sorted(os.path.relpath(path, folder) for path in paths if path.endswith(".py")))
