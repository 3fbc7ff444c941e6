"""Fills data.sqlite in the working folder, prints {port, cookie} as JSON, and serves fastapi-amis-admin in Chinese.

The argument is the folder that stands in for the CDN of the amis SDK.
"""

import asyncio
import json
import logging
import os
import socket
import sys
from typing import Optional

# The packages translate their labels as they are imported.
os.environ["LANGUAGE"] = "zh_CN"

import fastapi_user_auth.admin.admin as auth_pages
import uvicorn
from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles
from fastapi_amis_admin import admin
from fastapi_amis_admin.models import Field
from fastapi_user_auth.admin.site import AuthAdminSite
from passlib.context import CryptContext
from sqlalchemy.pool import NullPool
from sqlalchemy_database import AsyncDatabase
from sqlmodel import SQLModel
from starlette.types import Receive, Scope, Send

PRODUCTS = ["龙井绿茶", "祁门红茶", "铁观音", "云南咖啡", "紫砂壶", "玻璃杯"]
LOGO = "data:image/svg+xml,%3Csvg xmlns=%27http://www.w3.org/2000/svg%27/%3E"


class Product(SQLModel, table=True):
    id: Optional[int] = Field(default=None, primary_key=True)
    name: str = Field(title="名称", max_length=100, unique=True)
    stock: int = Field(default=0, title="库存")
    note: str = Field(default="", title="备注")


class ProductAdmin(admin.ModelAdmin):
    page_schema = "商品管理"
    model = Product
    display_item_action_as_column = True
    search_fields = [Product.name]
    bulk_update_fields = [Product.note]


# The heading of the sign-in page holds a picture from the internet.
auth_pages.attach_page_head = lambda page: page

# It would print each visit of a guest.
logging.getLogger("casbin.enforcer").addFilter(lambda record: False)

# Without a pool, each request opens the file anew, and so sees a reset of the data.
database = AsyncDatabase.create("sqlite+aiosqlite:///data.sqlite", poolclass=NullPool)
settings = admin.Settings(site_title="茶叶商城", site_icon=LOGO, language="zh_CN", amis_cdn="/cdn")
site = AuthAdminSite(settings, engine=database)
site.auth.pwd_context = CryptContext(schemes=["hex_md5"])
site.register_admin(ProductAdmin)

app = FastAPI()
app.mount("/cdn", StaticFiles(directory=sys.argv[1]))
site.mount_app(app)


async def reply_after_commit(scope: Scope, receive: Receive, send: Send) -> None:
    """The app commits after it has replied, so on a busy machine the next request could miss the change."""
    reply = asyncio.Queue()
    try:
        await app(scope, receive, reply.put)
    finally:
        while not reply.empty():
            await send(reply.get_nowait())


async def seed() -> str:
    """Returns the cookie of a session that is signed in."""
    await site.db.async_run_sync(SQLModel.metadata.create_all, is_session=False)
    async with site.db():
        root = await site.auth.create_role_user("root", commit=False)
        root.password = site.auth.get_password_hash("orchid-lantern-42")
        site.db.add_all(Product(name=name, stock=10) for name in PRODUCTS)
        token = await site.auth.backend.token_store.write_token({"id": root.id, "username": root.username})
        await site.auth.enforcer.add_policy("u:root", site.unique_id, "page", "page", "allow")
    return f'Authorization="bearer {token}"'


async def main() -> None:
    listener = socket.create_server(("127.0.0.1", 0))
    print(json.dumps({"port": listener.getsockname()[1], "cookie": await seed()}), flush=True)
    await uvicorn.Server(uvicorn.Config(reply_after_commit, log_level="warning", lifespan="off")).serve([listener])


asyncio.run(main())
