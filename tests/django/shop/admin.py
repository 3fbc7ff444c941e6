import csv

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from .models import Category, Product

admin.site.register(Category)


@admin.register(Product)
class ProductAdmin(admin.ModelAdmin):
    list_display = ["name", "category", "price"]
    actions = ["export"]

    @admin.action(description="Export as CSV")
    def export(self, request: HttpRequest, products: QuerySet) -> HttpResponse:
        response = HttpResponse(content_type="text/csv", headers={"Content-Disposition": "attachment; filename=products.csv"})
        csv.writer(response).writerows(products.values_list("name", "price"))
        return response
