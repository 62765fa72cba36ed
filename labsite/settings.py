"""Django and Celery settings. docs/deployment.md lists the environment variables."""

import hashlib
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import environ
from django.http.request import split_domain_port
from django.utils.csp import CSP

from labsite.addresses import read_public_url
from labsite.data_folder import data_folder, secret_key

env = environ.Env()
DATA_FOLDER = data_folder()
_package = Path(__file__).parent
_assets = _package if (_package / "templates").is_dir() else _package.parent  # Installed, or a checkout.

SECRET_KEY = secret_key(DATA_FOLDER)
DEBUG = False
_public = read_public_url(env.str("MNEMOLAB_URL", default=""))
PUBLIC_URL, PUBLIC_PATH = _public.geturl(), _public.path
FORCE_SCRIPT_NAME = unquote(PUBLIC_PATH) or None
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
for _host in filter(None, map(str.strip, env.list("MNEMOLAB_HOSTS", default=[]))):
    # Django compares names alone, so one with its port or scheme would match nothing.
    ALLOWED_HOSTS.append(split_domain_port(_host.rpartition("://")[2].rstrip("/"))[0] or _host)
if PUBLIC_URL:
    ALLOWED_HOSTS.append(split_domain_port(_public.netloc)[0])
    CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]

BEHIND_TLS = _public.scheme == "https"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = BEHIND_TLS
# HSTS binds a whole host and its subdomains. A lab under a path leaves it to the host's owner (W004),
# and every lab leaves them the browsers' preload list (W021).
SECURE_HSTS_SECONDS = 30 * 86400 if BEHIND_TLS and not PUBLIC_PATH else 0
SILENCED_SYSTEM_CHECKS = ["security.W004" if PUBLIC_PATH else "security.W021"]
SECURE_CSP = {
    "default-src": [CSP.SELF],
    "style-src": [CSP.SELF, CSP.UNSAFE_INLINE],  # Plotly needs inline styles,
    "img-src": [CSP.SELF, "data:", "blob:"],  # and these for its exports.
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}
LEASE_SECONDS = max(1, env.int("MNEMOLAB_LEASE", default=20))

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "ninja",
    "labsite.submissions",
    "labsite.accounts",
    "labsite.experiments",
    "labsite.tartarus",
    "labsite.arena",
    "labsite.analysis",
    "labsite.metamaze",
    "labsite.course",
]
MIDDLEWARE = [
    "labsite.addresses.stay_under_path",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "labsite.middleware.private_pages",
    "labsite.submissions.once.act_once",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "labsite.submissions.handing_back.return_to_page",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "labsite.middleware.ExplainRefusals",
    "labsite.snapshots.read_in_snapshots",
]
ROOT_URLCONF = "labsite.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.static", "labsite.experiments.templatetags.lab"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "labsite.submissions.drafts.context",
            ],
        },
    }
]
DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * 10**6  # A form without its files. An agent may be pasted in whole.
TIME_ZONE = "UTC"
USE_I18N = False

LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
# Cookies ignore ports, so each lab on a computer names its own, even one that began as a copy of another.
COOKIE_PREFIX = (
    "mnemolab_"
    + hashlib.sha256(f"{SECRET_KEY} {PUBLIC_URL or DATA_FOLDER.resolve()}".encode()).hexdigest()[:8]
)
SESSION_COOKIE_NAME = f"{COOKIE_PREFIX}_session"
CSRF_COOKIE_NAME = f"{COOKIE_PREFIX}_csrf"
MESSAGE_STORAGE = "labsite.accounts.cookies.Messages"
CSRF_FAILURE_VIEW = "labsite.submissions.handing_back.expired_form"

WHITENOISE_MAX_AGE = 300
WHITENOISE_STATIC_PREFIX = "/static/"
STATIC_URL = PUBLIC_PATH + WHITENOISE_STATIC_PREFIX
STATICFILES_DIRS = [_assets / "static", ("plotly", str(files("plotly") / "package_data"))]
WHITENOISE_USE_FINDERS = True

_database: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_FOLDER / "lab.sqlite3"}
if env.str("DATABASE_URL", default=""):
    _database = env.db()
if "sqlite" in _database["ENGINE"]:
    # Without all three, concurrent writers fail with "database is locked".
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
    }
else:
    _database.setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
DATABASES = {"default": _database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}

CELERY_BROKER_URL = env.str("REDIS_URL", default="") or "filesystem://localhost"
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {
    "socket_timeout": 2,
    "socket_connect_timeout": 2,
    "ack_emulation": False,  # Lost messages do no harm, and a failed acknowledgement would stop a worker.
}
if CELERY_BROKER_URL.startswith("filesystem:"):
    CELERY_BROKER_TRANSPORT = "labsite.folder_queue:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(DATA_FOLDER / "queue"),
        "polling_interval": 0.05,
    }
CELERY_TASK_DEFAULT_QUEUE = "mnemolab"
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # Messages are hints, and the workers replace lost ones.
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_POOL = "solo"  # One process a worker: prefork stalls for seconds on a polled queue.
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True  # Only to quiet a warning.
CELERY_WORKER_HIJACK_ROOT_LOGGER = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"discreet": {"class": "labsite.logs.Discreet", "format": "%(asctime)s %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "discreet"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},  # Its warnings are about visitors' slips.
        "waitress.queue": {"level": "ERROR"},
    },
}
