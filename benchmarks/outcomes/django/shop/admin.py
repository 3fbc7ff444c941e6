from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from .models import Category, Product


@admin.register(Category)
class CategoryAdmin(admin.ModelAdmin):
    search_fields = ["name"]


@admin.register(Product)
class ProductAdmin(admin.ModelAdmin):
    list_display = ["name", "category", "stock", "published"]
    list_filter = ["category"]
    search_fields = ["name"]
    autocomplete_fields = ["category"]
    actions = ["publish"]

    @admin.action(description="Publish selected products")
    def publish(self, request: HttpRequest, products: QuerySet) -> None:
        self.message_user(request, f"{products.update(published=True)} products were published.")
