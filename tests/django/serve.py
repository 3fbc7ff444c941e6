"""Serves Django's admin for a small shop, with data.sqlite in the working folder. Prints its port."""

import secrets

import django
from django.conf import settings
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.management import call_command
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application

CONTRIB = "django.contrib"
settings.configure(
    SECRET_KEY=secrets.token_hex(),
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF="shop.urls",
    STATIC_URL="/static/",
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "data.sqlite"}},
    PASSWORD_HASHERS=[f"{CONTRIB}.auth.hashers.MD5PasswordHasher"],
    INSTALLED_APPS=["shop", *(f"{CONTRIB}.{name}" for name in ["admin", "auth", "contenttypes", "sessions", "messages", "staticfiles"])],
    MIDDLEWARE=[
        f"{CONTRIB}.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        f"{CONTRIB}.auth.middleware.AuthenticationMiddleware",
        f"{CONTRIB}.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {
                "context_processors": [
                    "django.template.context_processors.request",
                    f"{CONTRIB}.auth.context_processors.auth",
                    f"{CONTRIB}.messages.context_processors.messages",
                ]
            },
        }
    ],
)
django.setup()


def seed() -> None:
    # Models can be imported only after the setup.
    from django.contrib.auth.models import User
    from shop.models import Category

    call_command("migrate", run_syncdb=True, verbosity=0)
    User.objects.create_superuser("root", password="orchid-lantern-42")
    Category.objects.create(name="Tea").product_set.create(name="Oolong", price="188.50")


seed()
server = ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler)
server.set_app(StaticFilesHandler(get_wsgi_application()))
print(server.server_port, flush=True)
server.serve_forever()
