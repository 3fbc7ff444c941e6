//! The sample shop's products, and the rules for changing them.

use std::collections::BTreeMap;

use serde::Deserialize;

pub const CATEGORIES: [&str; 4] = ["Brewing", "Coffee", "Tableware", "Tea"];

const LONGEST_NAME: usize = 80;
const MOST_PRODUCTS: usize = 500;

const FIRST_STOCK: [(&str, &str, u32, u32, bool); 8] = [
    ("Gooseneck kettle", "Brewing", 6400, 18, true),
    ("Ceramic dripper", "Brewing", 2250, 42, true),
    ("Hand grinder", "Brewing", 8900, 0, false),
    ("Ethiopia Guji, 250 g", "Coffee", 1675, 120, true),
    ("House espresso, 1 kg", "Coffee", 3800, 64, true),
    ("Stoneware mug", "Tableware", 1800, 75, true),
    ("Glass teapot", "Tableware", 3450, 9, false),
    ("Longjing 龙井, 100 g", "Tea", 2400, 33, true),
];

pub type ProductId = u32;

#[derive(Clone)]
pub struct Product {
    pub name: String,
    pub category: String,
    pub cents: u32,
    pub stock: u32,
    pub published: bool,
}

impl Product {
    pub fn price(&self) -> String {
        format!("{}.{:02}", self.cents / 100, self.cents % 100)
    }
}

/// The product form's fields, as they were typed.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Draft {
    pub name: String,
    pub category: String,
    pub price: String,
    pub stock: String,
    pub published: bool,
}

impl From<&Product> for Draft {
    fn from(product: &Product) -> Self {
        let Product { name, category, stock, published, .. } = product.clone();
        Self { name, category, price: product.price(), stock: stock.to_string(), published }
    }
}

impl Draft {
    fn parse(&self) -> Result<Product, &'static str> {
        let name = Some(self.name.trim()).filter(|name| (1..=LONGEST_NAME).contains(&name.chars().count()));
        let category = CATEGORIES.into_iter().find(|category| *category == self.category);
        let price = self.price.trim().parse::<f64>().ok().filter(|price| (0.0..1e6).contains(price));
        Ok(Product {
            name: name.ok_or("Give the product a name of up to 80 characters.")?.into(),
            category: category.ok_or("Choose a category.")?.into(),
            cents: (price.ok_or("Give a price, such as 12.50.")? * 100.0).round() as u32,
            stock: self.stock.trim().parse().map_err(|_| "Give the stock as a whole number.")?,
            published: self.published,
        })
    }
}

pub struct Catalogue {
    products: BTreeMap<ProductId, Product>,
    last_id: ProductId,
}

impl Catalogue {
    pub fn stocked() -> Self {
        let stock = FIRST_STOCK.map(|(name, category, cents, stock, published)| Product {
            name: name.into(),
            category: category.into(),
            cents,
            stock,
            published,
        });
        Self { last_id: stock.len() as ProductId, products: (1..).zip(stock).collect() }
    }

    pub fn get(&self, id: ProductId) -> Option<&Product> {
        self.products.get(&id)
    }

    /// The products whose name or category holds the text, newest first.
    pub fn search(&self, text: &str) -> Vec<(ProductId, &Product)> {
        let text = text.trim().to_lowercase();
        let holds_text = |field: &str| field.to_lowercase().contains(&text);
        let newest_first = self.products.iter().rev().map(|(id, product)| (*id, product));
        newest_first
            .filter(|(_, product)| holds_text(&product.name) || holds_text(&product.category))
            .collect()
    }

    /// Replaces the product with that id, or adds one. Gives its id.
    pub fn save(&mut self, id: Option<ProductId>, draft: &Draft) -> Result<ProductId, &'static str> {
        let product = draft.parse()?;
        if id.is_none() {
            if self.products.len() >= MOST_PRODUCTS {
                return Err("The shop is full. Delete a product first.");
            }
            self.last_id += 1;
        }
        let id = id.unwrap_or(self.last_id);
        self.products.insert(id, product);
        Ok(id)
    }

    pub fn remove(&mut self, id: ProductId) -> Option<Product> {
        self.products.remove(&id)
    }
}
