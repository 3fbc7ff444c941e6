//! Paints masks over a screenshot, before it leaves the browser.

use cuecast_protocol::Rect;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, ImageBitmap, ImageEncodeOptions, OffscreenCanvas, OffscreenCanvasRenderingContext2d};

use crate::api::global_scope;

pub const JPEG_QUALITY: u8 = 70;

const MASK_COLOUR: &str = "#475569";

/// Glyphs, and JPEG's blur around them, reach a little past their box.
const MARGIN: f64 = 2.0;

pub async fn paint_over(jpeg: &[u8], viewport_width: f64, masks: &[Rect]) -> Result<Vec<u8>, JsValue> {
    let context = draw(jpeg).await?;
    let scale = f64::from(context.canvas().width()) / viewport_width;
    context.scale(scale, scale)?;
    context.set_fill_style_str(MASK_COLOUR);
    for Rect { x, y, width, height } in masks {
        context.fill_rect(x - MARGIN, y - MARGIN, width + 2.0 * MARGIN, height + 2.0 * MARGIN);
    }
    encode(&context.canvas()).await
}

async fn draw(jpeg: &[u8]) -> Result<OffscreenCanvasRenderingContext2d, JsValue> {
    let blob = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(jpeg)))?;
    let bitmap: ImageBitmap =
        JsFuture::from(global_scope().create_image_bitmap_with_blob(&blob)?).await?.unchecked_into();
    let context = blank(bitmap.width(), bitmap.height())?;
    context.draw_image_with_image_bitmap(&bitmap, 0.0, 0.0)?;
    bitmap.close();
    Ok(context)
}

fn blank(width: u32, height: u32) -> Result<OffscreenCanvasRenderingContext2d, JsValue> {
    Ok(OffscreenCanvas::new(width, height)?.get_context("2d")?.ok_or("no 2D context")?.unchecked_into())
}

async fn encode(canvas: &OffscreenCanvas) -> Result<Vec<u8>, JsValue> {
    let options = ImageEncodeOptions::new();
    options.set_type("image/jpeg");
    options.set_quality(f64::from(JPEG_QUALITY) / 100.0);
    let blob: Blob = JsFuture::from(canvas.convert_to_blob_with_options(&options)?).await?.unchecked_into();
    Ok(Uint8Array::new(&JsFuture::from(blob.array_buffer()).await?).to_vec())
}

#[cfg(all(test, target_arch = "wasm32"))]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;
    use crate::api;

    fn red_at(context: &OffscreenCanvasRenderingContext2d, x: u32, y: u32) -> f64 {
        let pixel = api::invoke(context, "getImageData", &[x, y, 1, 1].map(JsValue::from)).unwrap();
        api::property(&pixel, "data.0").as_f64().unwrap()
    }

    #[wasm_bindgen_test]
    async fn a_mask_covers_its_box_at_the_screenshots_own_scale() {
        let white = blank(400, 200).unwrap();
        white.set_fill_style_str("white");
        white.fill_rect(0.0, 0.0, 400.0, 200.0);
        let jpeg = encode(&white.canvas()).await.unwrap();
        let mask = Rect { x: 100.0, y: 50.0, width: 60.0, height: 30.0 };
        let masked = draw(&paint_over(&jpeg, 200.0, &[mask]).await.unwrap()).await.unwrap();
        assert!(red_at(&masked, 310, 150) < 100.0);
        assert!(red_at(&masked, 130, 65) > 240.0);
    }
}
