//! One page that needs nothing beside it.

use std::path::Path;

use anyhow::Result;
use minijinja::Environment;
use minijinja::value::Serde;

/// Fills a template that extends `page.html`. The context is an object with the `report` and its `counts`.
pub fn render(template: &str, root: &Path, mut context: serde_json::Value) -> Result<String> {
    context["project"] = root.file_name().unwrap_or_default().to_string_lossy().into();
    // The ending of the names turns escaping on.
    let mut templates = Environment::new();
    templates.add_template("page.html", include_str!("page.html"))?;
    templates.add_template("source.html", include_str!("source.html"))?;
    templates.add_template("filter.html", include_str!("filter.html"))?;
    Ok(templates.render_named_str("report.html", template, Serde(context))?)
}
