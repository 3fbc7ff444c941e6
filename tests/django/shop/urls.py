from django.contrib import admin
from django.http import HttpRequest, JsonResponse
from django.urls import path

from .models import Category, Product


def dump(request: HttpRequest) -> JsonResponse:
    return JsonResponse({model.__name__: list(model.objects.order_by("id").values()) for model in [Category, Product]})


urlpatterns = [path("admin/", admin.site.urls), path("dump", dump)]
