//! `world-admin tree`.

use demesne_client_lib::{Admin, Code, EntityId, protocol::v1};
use serde_json::{Value as Json, json};

use super::Report;
use crate::{json::float, text};

struct Walk<'a> {
    admin: &'a Admin,
    limit: u32,
    lines: Vec<String>,
}

pub(super) async fn read(
    admin: &Admin,
    id: Option<EntityId>,
    depth: u32,
    limit: u32,
    after: Option<EntityId>,
) -> anyhow::Result<Report> {
    let id = match id {
        Some(id) => admin.get(id).await?.id,
        None => admin.status().await?.root,
    };
    let top = admin.outlines(&[id]).await?.pop();
    let top = top.ok_or_else(|| anyhow::anyhow!("entity {id} has just been deleted"))?;
    let mut walk = Walk { admin, limit, lines: Vec::new() };
    let json = walk.visit(top, depth, after.map_or(0, |id| id.0), ["", ""]).await?;
    Ok(Report::new(json, walk.lines.join("\n")))
}

impl Walk<'_> {
    /// `margins` start its own line, and those of its children.
    async fn visit(
        &mut self,
        entity: v1::EntityOutline,
        depth: u32,
        after: u64,
        margins: [&str; 2],
    ) -> anyhow::Result<Json> {
        let v1::EntityOutline { id, r#type, name, pos, children, radius, inert, .. } = entity;
        let notes = [
            name.as_ref().map(|name| format!(" \"{}\"", text::cell(name))),
            inert.then(|| " (inert)".to_owned()),
            (depth == 0 && children > 0).then(|| format!(" (holds {children})")),
        ];
        let notes = String::from_iter(notes.into_iter().flatten());
        self.lines.push(format!("{}{id} {}{notes}", margins[0], text::cell(&r#type)));

        let request = v1::ListChildrenRequest { parent: Some(id), after, limit: self.limit };
        let page = match depth > 0 && children > 0 {
            true => self.admin.children(request).await,
            false => Ok(v1::Outlines::default()),
        };
        let page = match page {
            Err(error) if error.code() == Some(Code::NotFound) => v1::Outlines::default(),
            page => page?,
        };
        let (last, mut inner) = (page.entities.last().map_or(0, |it| it.id), Vec::new());
        for child in page.entities {
            let strokes = if child.id == last && !page.more {
                ["└─ ", "   "]
            } else {
                ["├─ ", "│  "]
            };
            let [own, below] = strokes.map(|stroke| format!("{}{stroke}", margins[1]));
            inner.push(Box::pin(self.visit(child, depth - 1, 0, [&own, &below])).await?);
        }
        if page.more {
            self.lines.push(format!(
                "{}└─ … of {children}; go on with: tree {id} --after {last}",
                margins[1]
            ));
        }
        Ok(json!({
            "id": id.to_string(),
            "type": r#type,
            "name": name,
            "pos": pos.map(|pos| <[f32; 3]>::from(pos).map(float)),
            "radius": float(radius),
            "inert": inert,
            "child_count": children,
            "children": inner,
            "next_after": page.more.then(|| last.to_string()),
        }))
    }
}
