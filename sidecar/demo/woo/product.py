"""Products, as far as their stock goes."""

from dataclasses import dataclass

from ..wire import Json


@dataclass(slots=True)
class Product:
    id: int
    type: str = "simple"
    status: str = "publish"
    stock_quantity: int | None = None  # None where it manages no stock of its own
    stock_status: str = "instock"  # where no stock is managed
    backorders: str = "no"
    virtual: bool = False
    downloadable: bool = False
    parent: "Product | None" = None

    @property
    def keeper(self) -> "Product":
        """The product whose stock a sale of this one takes."""
        return self.parent if self.parent and self.stock_quantity is None else self

    def take(self, quantity: int) -> None:
        if (keeper := self.keeper).stock_quantity is not None:
            keeper.stock_quantity -= quantity

    def shown(self) -> Json:
        left, backorders = self.keeper.stock_quantity, self.keeper.backorders != "no"
        empty = "onbackorder" if backorders else "outofstock"
        return {
            "id": self.id,
            "type": self.type,
            "status": self.status,
            "virtual": self.virtual,
            "downloadable": self.downloadable,
            "manage_stock": left is not None and (self.keeper is self or "parent"),
            "stock_quantity": left,
            "stock_status": self.stock_status if left is None else "instock" if left > 0 else empty,
            "backorders_allowed": backorders,
        }
