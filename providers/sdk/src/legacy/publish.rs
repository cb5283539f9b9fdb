//! Legacy fields as Terraform sees them.

use planproof_model::schema::{Block, Constraint, Member, Nested, Nesting};

use super::Field;
use super::schema::Shape;

impl Field {
    /// An object's fields as Terraform sees them.
    pub(super) fn block(&self) -> Block {
        self.fields().iter().fold(Block::new(), |block, (name, field)| block.with(name.clone(), field.member()))
    }

    fn member(&self) -> Member {
        if let Some(element) = self.element().filter(|_| self.is_block()) {
            let nesting = if let Shape::Set(_) = self.shape { Nesting::Set } else { Nesting::List };
            let mut nested = Nested::new(nesting, element.block());
            (nested.min_items, nested.max_items) = (self.flags.required.into(), self.max_items);
            nested.constraints.clone_from(&self.flags.constraints);
            return nested.into();
        }
        let mut attribute = self.flags.clone();
        attribute.ty = self.ty();
        let of_elements = self.element().into_iter().flat_map(|element| element.flags.constraints.clone());
        attribute.constraints.extend(of_elements.map(|constraint| Constraint::Each(Box::new(constraint))));
        attribute.constraints.extend((self.max_items > 0).then_some(Constraint::Size(None, Some(self.max_items))));
        attribute.into()
    }
}
