"""Fills data.sqlite in the working folder, prints {port, cookie} as JSON, and serves Django's admin."""

import json
import secrets
import socket

import django
import uvicorn
from django.conf import settings
from django.contrib.staticfiles.handlers import ASGIStaticFilesHandler
from django.core.asgi import get_asgi_application
from django.core.management import call_command
from django.db import connection
from django.test import Client

PRODUCTS = {"Tea": ["Green tea", "Black tea", "Oolong"], "Coffee": ["Espresso", "Mocha"], "Tableware": ["Teapot", "Mug"]}

settings.configure(
    SECRET_KEY=secrets.token_hex(),
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF="shop.urls",
    STATIC_URL="/static/",
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "data.sqlite"}},
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    # In a cookie, a notice that a broken run never showed could outlive the reset of the data.
    MESSAGE_STORAGE="django.contrib.messages.storage.session.SessionStorage",
    INSTALLED_APPS=[
        *(f"django.contrib.{name}" for name in ["admin", "auth", "contenttypes", "sessions", "messages", "staticfiles"]),
        "shop",
    ],
    MIDDLEWARE=[
        "django.middleware.security.SecurityMiddleware",
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.common.CommonMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
        "django.middleware.clickjacking.XFrameOptionsMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {
                "context_processors": [
                    "django.template.context_processors.request",
                    "django.contrib.auth.context_processors.auth",
                    "django.contrib.messages.context_processors.messages",
                ]
            },
        }
    ],
)
django.setup()


def seed() -> str:
    """Returns the cookie of a session that is signed in."""
    # Models can be imported only after the setup.
    from django.contrib.auth.models import User
    from shop.models import Category, Product

    call_command("migrate", run_syncdb=True, verbosity=0)
    for title, names in PRODUCTS.items():
        category = Category.objects.create(name=title)
        Product.objects.bulk_create(Product(name=name, category=category, stock=10) for name in names)
    client = Client()
    client.force_login(User.objects.create_superuser("root", password="orchid-lantern-42"))
    connection.close()
    return f"sessionid={client.cookies['sessionid'].value}"


listener = socket.create_server(("127.0.0.1", 0))
print(json.dumps({"port": listener.getsockname()[1], "cookie": seed()}), flush=True)
app = ASGIStaticFilesHandler(get_asgi_application())
uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off")).run([listener])
