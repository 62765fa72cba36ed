"""Logs without the secrets that addresses can hold."""

import logging
import re

SECRETS = re.compile(r"((?:shared/|join/|password/[-\w]+/)+|token=|://[^:/\s]*:(?=[^/\s]*@))[^/@\s'\"]+")


class Discreet(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return SECRETS.sub(r"\1(hidden)", super().format(record))
