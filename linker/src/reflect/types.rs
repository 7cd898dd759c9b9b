//! Types as trees, with the layout that their decorations give them.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op, Word};
use serde::Serialize;

use super::declarations::{Declarations, Target, id_operand, literal_operand};

/// SPIR-V's own limit on the nesting of structs.
const MAX_DEPTH: usize = 255;
/// A type that is small as a graph can be exponential as a tree.
const MAX_NODES: usize = 100_000;

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Type {
    Scalar { scalar: String },
    Vector { scalar: String, length: u32 },
    Matrix { scalar: String, columns: u32, rows: u32, stride: Option<u32>, row_major: bool },
    Array { length: Option<u64>, stride: Option<u32>, element: Box<Type> },
    Struct { name: Option<String>, fields: Vec<Field> },
    Image { scalar: String, dimension: String, arrayed: bool, multisampled: bool, depth: bool, format: String },
    Opaque { name: &'static str },
}

#[derive(Debug, Serialize)]
pub(super) struct Field {
    name: Option<String>,
    offset: Option<u32>,
    #[serde(rename = "type")]
    ty: Type,
}

impl Type {
    /// The bytes up to the end of the last field, where the type has a layout and a fixed length.
    pub(super) fn size(&self) -> Option<u64> {
        let bytes = |scalar: &str| scalar[1..].parse::<u64>().ok().map(|bits| bits / 8);
        match self {
            Self::Scalar { scalar } => bytes(scalar),
            Self::Vector { scalar, length } => Some(bytes(scalar)? * u64::from(*length)),
            Self::Matrix { columns, rows, stride, row_major, .. } => {
                Some(u64::from((*stride)?) * u64::from(if *row_major { *rows } else { *columns }))
            }
            Self::Array { length, stride, .. } => (*length)?.checked_mul((*stride)?.into()),
            Self::Struct { fields, .. } => fields
                .iter()
                .try_fold(0, |end, field| Some(field.ty.size()?.checked_add(field.offset?.into())?.max(end))),
            Self::Image { .. } | Self::Opaque { .. } => None,
        }
    }
}

pub(super) struct Describer<'a> {
    declarations: &'a Declarations<'a>,
    nodes: usize,
}

impl<'a> Describer<'a> {
    pub(super) fn new(declarations: &'a Declarations<'a>) -> Self {
        Self { declarations, nodes: 0 }
    }

    pub(super) fn describe(&mut self, id: Word) -> Result<Type, String> {
        self.nested(id, Target::Whole(id), 0)
    }

    /// The type that the source has: without the nameless struct that the front end wraps it in.
    pub(super) fn block_contents(&mut self, id: Word) -> Result<Type, String> {
        Ok(match self.describe(id)? {
            Type::Struct { mut fields, .. } if matches!(fields[..], [Field { name: None, offset: Some(0), .. }]) => {
                fields.remove(0).ty
            }
            other => other,
        })
    }

    /// `holder` is the enclosing struct member, which is where a matrix's layout is recorded.
    fn nested(&mut self, id: Word, holder: Target, depth: usize) -> Result<Type, String> {
        self.nodes += 1;
        if depth > MAX_DEPTH {
            return Err(format!("an interface type is nested more than {MAX_DEPTH} deep"));
        }
        if self.nodes > MAX_NODES {
            return Err(format!("the interface's types have more than {MAX_NODES} fields"));
        }
        let declarations = self.declarations;
        let definition = declarations.definition(id)?;
        let inner = |of: &Instruction| declarations.definition(id_operand(of, 0)?);
        Ok(match definition.class.opcode {
            Op::TypeBool | Op::TypeInt | Op::TypeFloat => Type::Scalar { scalar: scalar_name(definition)? },
            Op::TypeVector => {
                Type::Vector { scalar: scalar_name(inner(definition)?)?, length: literal_operand(definition, 1)? }
            }
            Op::TypeMatrix => Type::Matrix {
                scalar: scalar_name(inner(inner(definition)?)?)?,
                columns: literal_operand(definition, 1)?,
                rows: literal_operand(inner(definition)?, 1)?,
                stride: declarations.literal(holder, Decoration::MatrixStride),
                row_major: declarations.has(holder, Decoration::RowMajor),
            },
            Op::TypeArray | Op::TypeRuntimeArray => Type::Array {
                length: id_operand(definition, 1).ok().and_then(|length| declarations.integer(length)),
                stride: declarations.literal(Target::Whole(id), Decoration::ArrayStride),
                element: Box::new(self.nested(id_operand(definition, 0)?, holder, depth + 1)?),
            },
            Op::TypeStruct => {
                let mut fields = Vec::new();
                for index in 0..definition.operands.len() {
                    let member = Target::Member(id, index as u32);
                    fields.push(Field {
                        name: declarations.name(member),
                        offset: declarations.literal(member, Decoration::Offset),
                        ty: self.nested(id_operand(definition, index)?, member, depth + 1)?,
                    });
                }
                Type::Struct { name: declarations.name(Target::Whole(id)), fields }
            }
            Op::TypeSampledImage => self.nested(id_operand(definition, 0)?, holder, depth + 1)?,
            Op::TypeImage => {
                let [_, Operand::Dim(dimension), _, _, _, _, Operand::ImageFormat(format), ..] =
                    definition.operands[..]
                else {
                    return Err("an OpTypeImage is malformed".to_owned());
                };
                Type::Image {
                    scalar: scalar_name(inner(definition)?)?,
                    dimension: format!("{dimension:?}").replacen("Dim", "", 1),
                    depth: literal_operand(definition, 2)? == 1,
                    arrayed: literal_operand(definition, 3)? == 1,
                    multisampled: literal_operand(definition, 4)? == 1,
                    format: format!("{format:?}"),
                }
            }
            _ => Type::Opaque { name: definition.class.opname.trim_start_matches("Type") },
        })
    }
}

fn scalar_name(definition: &Instruction) -> Result<String, String> {
    let letter = match definition.class.opcode {
        Op::TypeBool => return Ok("bool".to_owned()),
        Op::TypeVoid => return Ok("void".to_owned()),
        Op::TypeFloat => 'f',
        Op::TypeInt if literal_operand(definition, 1)? == 0 => 'u',
        Op::TypeInt => 'i',
        _ => return Err(format!("Op{} is not a scalar type", definition.class.opname)),
    };
    Ok(format!("{letter}{}", literal_operand(definition, 0)?))
}
