//! `asm!`. Its pointers are addresses, as everywhere else: loads, stores and access chains are translated, and any
//! other instruction gets a typed view.

use super::assembly_syntax::{self as syntax, Line, MARK, Token};
use super::assembly_types;
use super::attributes::Marked;
use crate::body::Body;
use crate::context::{Layout, Result, Unsupported, unsupported};
use crate::module::{Id, Kind, Type, Value, push, string_words};
use crate::types::Flavor;
use rspirv::grammar::{Instruction, OperandKind, OperandQuantifier, reflect};
use rspirv::spirv::{Decoration, Dim, Op, StorageClass};
use rustc_abi::FieldsShape;
use rustc_ast::InlineAsmTemplatePiece as Piece;
use rustc_data_structures::fx::FxHashMap;
use rustc_middle::mir::{self, BasicBlock, InlineAsmOperand as Operand};
use rustc_middle::ty::Ty;
use rustc_span::Span;

#[derive(Clone, Copy)]
enum Item<'tcx> {
    /// With the Rust type that it came from, if any.
    Value(Value, Option<Layout<'tcx>>),
    Pointer(Pointer<'tcx>),
    /// With what it returns.
    Function(Id, Layout<'tcx>),
    /// A type, label, string or instruction set.
    Other(Id),
}

#[derive(Clone, Copy)]
struct Pointer<'tcx> {
    /// An address or a variable.
    to: Value,
    pointee: Type,
    layout: Option<Layout<'tcx>>,
}

struct Assembler<'s, 'a, 'tcx> {
    body: &'s mut Body<'a, 'tcx>,
    operands: &'tcx [Operand<'tcx>],
    /// By operand: what goes in, or what an instruction has put out.
    values: Vec<Option<Item<'tcx>>>,
    names: FxHashMap<String, Item<'tcx>>,
    lines: &'s [(Span, Line)],
}

fn output<'tcx>(operand: &Operand<'tcx>) -> Option<mir::Place<'tcx>> {
    if let Operand::Out { place, .. } | Operand::InOut { out_place: place, .. } = *operand { place } else { None }
}

impl<'tcx> Body<'_, 'tcx> {
    pub fn assembly(
        &mut self,
        template: &[Piece],
        operands: &'tcx [Operand<'tcx>],
        line_spans: &[Span],
        next: Option<BasicBlock>,
    ) -> Result<()> {
        let (dcx, whole) = (self.tcx.dcx(), self.builder.span());
        let mut lines = Vec::new();
        for (number, text) in self.assembly_text(template, operands)?.lines().enumerate() {
            let span = line_spans.get(number).copied().unwrap_or(whole);
            match syntax::parse(text) {
                Ok(line) => lines.extend(line.map(|line| (span, line))),
                Err(message) => {
                    dcx.span_err(span, message.clone());
                    return unsupported(message);
                }
            }
        }
        check_blocks(&lines, next.is_some())?;
        let mut assembler =
            Assembler { body: self, operands, values: Vec::new(), names: FxHashMap::default(), lines: &lines };
        assembler.run()?;
        next.into_iter().for_each(|next| self.go_to(next));
        Ok(())
    }

    fn assembly_text(&self, template: &[Piece], operands: &[Operand<'tcx>]) -> Result<String> {
        let mut text = String::new();
        for piece in template {
            match *piece {
                Piece::String(ref part) => text += part,
                Piece::Placeholder { operand_idx, span, .. } => match &operands[operand_idx] {
                    Operand::Const { value } => {
                        let (value, layout) = self.evaluate(value)?;
                        text += &rustc_codegen_ssa::common::asm_const_to_str(self.tcx, span, value, layout);
                    }
                    _ => text += &format!("{MARK}{operand_idx}{MARK}"),
                },
            }
        }
        Ok(text)
    }
}

impl<'tcx> Assembler<'_, '_, 'tcx> {
    fn run(&mut self) -> Result<()> {
        for operand in self.operands {
            let item = match operand {
                Operand::In { value, .. } | Operand::InOut { in_value: value, .. } => {
                    let (value, layout) = self.body.operand(value)?;
                    Some(self.declared(value, layout)?)
                }
                Operand::SymFn { value } => Some(self.function(self.body.monomorphize(value.ty()))?),
                _ => None,
            };
            self.values.push(item);
        }
        for (_, line) in self.lines.iter().filter(|(_, line)| opcode(line) == Some(Op::Label)) {
            let label = self.body.builder.label();
            self.define(line, Item::Other(label))?;
        }
        // A decoration comes before its target, but is written once that has its id.
        let (decorations, others): (Vec<_>, Vec<_>) = self
            .lines
            .iter()
            .partition(|(_, line)| opcode(line).is_some_and(|op| op.is_annotation() || op == Op::Name));
        for (span, line) in others.into_iter().chain(decorations) {
            self.body.builder.locate(*span);
            self.line(line)?;
        }
        for (index, operand) in self.operands.iter().enumerate() {
            if let (Some(place), Some(item), true) = (output(operand), self.values[index], self.body.builder.is_open) {
                let (value, layout) = (self.plain(item)?, self.rust_type(index)?);
                let carried = self.body.builder.cx.carrier(layout)?;
                let value = self.body.builder.convert(value, carried);
                self.body.assign(place, value)?;
            }
        }
        Ok(())
    }

    fn function(&mut self, ty: Ty<'tcx>) -> Result<Item<'tcx>> {
        let instance = self.body.resolve(ty).ok_or_else(|| Unsupported("expected a function".into()))?;
        let cx = &mut *self.body.builder.cx;
        Ok(Item::Function(cx.function(instance)?, cx.layout_of(cx.signature(ty).output())?))
    }

    fn call(&mut self, function: &Token, arguments: &[Token]) -> Result<Item<'tcx>> {
        let Item::Function(function, result) = self.item(function)? else { return unsupported("expected a function") };
        let mut passed = Vec::new();
        for argument in arguments {
            let item = self.item(argument)?;
            let value = self.plain(item)?;
            let carried =
                if let Item::Value(_, Some(layout)) = item { self.body.builder.cx.carrier(layout)? } else { value.ty };
            passed.push(self.body.builder.convert(value, carried));
        }
        let ty = self.body.builder.cx.carrier(result)?;
        let value = self.body.builder.call(function, ty, &passed);
        self.declared(value, result)
    }

    /// A Rust value as the instructions see it.
    fn declared(&mut self, value: Value, layout: Layout<'tcx>) -> Result<Item<'tcx>> {
        let cx = &*self.body.builder.cx;
        if let Some(&function) = cx.addressed_functions.get(&value.id).filter(|_| layout.ty.is_fn_ptr()) {
            return Ok(Item::Function(function, cx.layout_of(cx.signature(layout.ty).output())?));
        }
        if *self.body.builder.kind(value) == Kind::Address && layout.ty.builtin_deref(true).is_some() {
            return self.pointer(value, self.body.pointee(layout.ty)?);
        }
        let ty = self.body.builder.cx.type_of(layout, Flavor::Declared)?;
        Ok(Item::Value(self.body.builder.convert(value, ty), Some(layout)))
    }

    fn pointer(&mut self, to: Value, layout: Layout<'tcx>) -> Result<Item<'tcx>> {
        Ok(Item::Pointer(Pointer {
            to,
            pointee: self.body.builder.cx.type_of(layout, Flavor::Declared)?,
            layout: Some(layout),
        }))
    }

    /// An item as a value that can be stored.
    fn plain(&mut self, item: Item<'tcx>) -> Result<Value> {
        match item {
            Item::Value(value, _) => Ok(value),
            Item::Pointer(pointer) => Ok(self.body.builder.field(pointer.to, 0)),
            Item::Function(..) | Item::Other(_) => unsupported("expected a value"),
        }
    }

    fn rust_type(&self, index: usize) -> Result<Layout<'tcx>> {
        match (&self.operands[index], output(&self.operands[index])) {
            (Operand::In { value, .. } | Operand::InOut { in_value: value, .. }, _) => {
                self.body.layout_of_operand(value)
            }
            (_, Some(place)) => self.body.layout_of_operand(&mir::Operand::Copy(place)),
            _ => unsupported("this operand has no type"),
        }
    }

    fn item(&mut self, token: &Token) -> Result<Item<'tcx>> {
        match *token {
            Token::Name(ref name) => {
                self.names.get(name).copied().ok_or_else(|| Unsupported(format!("`%{name}` is not defined")))
            }
            Token::Operand(index) => {
                self.values[index].ok_or_else(|| Unsupported("an output is used before it is set".into()))
            }
            Token::TypeOf(index, is_pointee) => {
                let layout = self.rust_type(index)?;
                let is_pointer = layout.ty.builtin_deref(true).is_some();
                let named = if is_pointer { self.body.pointee(layout.ty)? } else { layout };
                let cx = &mut *self.body.builder.cx;
                let ty = cx.type_of(named, Flavor::Declared)?;
                Ok(Item::Other(if is_pointer && !is_pointee { cx.module.ty(Kind::Pointer(ty)) } else { ty }.0))
            }
            _ => unsupported("expected an id"),
        }
    }

    fn pointer_at(&mut self, token: Option<&Token>) -> Result<Pointer<'tcx>> {
        match token.map(|token| self.item(token)).transpose()? {
            Some(Item::Pointer(pointer)) => Ok(pointer),
            _ => unsupported("expected a pointer"),
        }
    }

    fn type_at(&mut self, token: Option<&Token>) -> Result<Option<Type>> {
        match token {
            Some(Token::Inferred) => Ok(None),
            Some(token)
                if let Item::Other(id) = self.item(token)?
                    && let Some(ty) = self.body.builder.cx.module.as_type(id) =>
            {
                Ok(Some(ty))
            }
            _ => unsupported("expected a type"),
        }
    }

    fn define(&mut self, line: &Line, item: Item<'tcx>) -> Result<()> {
        match line.result {
            Some(Token::Name(ref name)) => _ = self.names.insert(name.clone(), item),
            Some(Token::Operand(index)) if output(&self.operands[index]).is_some() => self.values[index] = Some(item),
            _ => return unsupported("a result must be a `%name` or an `out` operand"),
        }
        Ok(())
    }

    fn line(&mut self, line: &Line) -> Result<()> {
        let tokens = &line.operands[..];
        let Some(instruction) = line.instruction else {
            let ty = self.item(&tokens[0])?;
            return self.define(line, ty);
        };
        let item = match (instruction.opcode, tokens) {
            (Op::Label, _) => {
                let Some(Ok(Item::Other(label))) = line.result.as_ref().map(|name| self.item(name)) else {
                    return unsupported("a label needs a name");
                };
                if self.body.builder.is_open {
                    self.body.builder.branch(label);
                }
                self.body.builder.start(label);
                return Ok(());
            }
            (Op::String, [Token::Text(text)]) => Item::Other(self.body.builder.cx.module.string(text)),
            (Op::ExtInstImport, [Token::Text(name)]) => Item::Other(self.body.builder.cx.module.instruction_set(name)),
            (Op::Variable, _) => self.variable(instruction, tokens)?,
            (Op::Load, [ty, pointer, flags @ ..]) => self.load(instruction, ty, pointer, flags)?,
            (Op::Store, [pointer, value, flags @ ..]) => return self.store(instruction, pointer, value, flags),
            (Op::CopyMemory, [target, source]) => {
                let (target, source) = (self.pointer_at(Some(target))?, self.pointer_at(Some(source))?);
                let value = self.body.builder.load(source.to, source.pointee);
                self.body.builder.store(target.to, value);
                return Ok(());
            }
            (Op::AccessChain | Op::InBoundsAccessChain, [_, base, indices @ ..]) => {
                let base = self.item(base)?;
                indices.iter().try_fold(base, |base, index| self.descend(base, index))?
            }
            (Op::FunctionCall, [_, function, arguments @ ..]) => self.call(function, arguments)?,
            (Op::ArrayLength, [_, buffer, _]) => {
                let buffer = self.pointer_at(Some(buffer))?;
                Item::Value(self.body.builder.array_length(buffer.to, buffer.pointee), None)
            }
            _ => match self.general(line, instruction)? {
                Some(item) => item,
                None => return Ok(()),
            },
        };
        self.define(line, item)
    }

    fn variable(&mut self, instruction: &Instruction, tokens: &[Token]) -> Result<Item<'tcx>> {
        let ty = match tokens.first() {
            // A reference in memory is only an address, so its Rust type has to say what the variable holds.
            Some(&Token::TypeOf(index, true)) => {
                let held = self.body.pointee(self.body.pointee(self.rust_type(index)?.ty)?.ty)?;
                let cx = &mut *self.body.builder.cx;
                let held = cx.type_of(held, Flavor::Declared)?;
                Some(cx.module.ty(Kind::Pointer(held)))
            }
            token => self.type_at(token)?,
        };
        let words = self.words(instruction, 0, &tokens[1..])?.0;
        let builder = &mut self.body.builder;
        let (Some(&Kind::Pointer(pointee)), Some(class)) =
            (ty.map(|ty| builder.cx.module.kind(ty)), words.first().copied().and_then(StorageClass::from_u32))
        else {
            return unsupported("a variable needs a pointer type and a storage class");
        };
        let initial = words.get(1).map(|&id| Value { id, ty: pointee });
        if class != StorageClass::Function {
            return Ok(Item::Pointer(Pointer {
                to: builder.cx.module.variable(pointee, class, initial),
                pointee,
                layout: None,
            }));
        }
        let to = builder.variable(pointee);
        initial.into_iter().for_each(|initial| builder.store(to, initial));
        Ok(Item::Pointer(Pointer { to, pointee, layout: None }))
    }

    /// The type to access memory with: Rust's own, unless the instruction names one that is not its twin.
    fn accessed_type(&mut self, pointer: Pointer<'tcx>, named: Type) -> Result<Type> {
        let is_matrix = |kind: &Kind| matches!(kind, Kind::Matrix(..));
        let is_twin = named == pointer.pointee || self.body.builder.cx.module.holds(named, &is_matrix);
        pointer.layout.filter(|_| is_twin).map_or(Ok(named), |layout| self.body.builder.cx.carrier(layout))
    }

    fn load(&mut self, instruction: &Instruction, ty: &Token, pointer: &Token, flags: &[Token]) -> Result<Item<'tcx>> {
        let pointer = self.pointer_at(Some(pointer))?;
        let named = self.type_at(Some(ty))?.unwrap_or(pointer.pointee);
        let (accessed, flags) = (self.accessed_type(pointer, named)?, self.words(instruction, 1, flags)?.0);
        let address = self.body.builder.field(pointer.to, 0);
        let value = self.body.builder.value(Op::Load, accessed, &[&[address.id], &flags[..]].concat());
        match pointer.layout.filter(|_| named == pointer.pointee) {
            Some(layout) => self.declared(value, layout),
            None => Ok(Item::Value(self.body.builder.convert(value, named), None)),
        }
    }

    fn store(&mut self, instruction: &Instruction, pointer: &Token, value: &Token, flags: &[Token]) -> Result<()> {
        let (pointer, item) = (self.pointer_at(Some(pointer))?, self.item(value)?);
        let (value, flags) = (self.plain(item)?, self.words(instruction, 2, flags)?.0);
        let accessed = self.accessed_type(pointer, value.ty)?;
        let (value, address) = (self.body.builder.convert(value, accessed), self.body.builder.field(pointer.to, 0));
        self.body.builder.statement(Op::Store, &[&[address.id, value.id], &flags[..]].concat());
        Ok(())
    }

    /// One index of an access chain.
    fn descend(&mut self, base: Item<'tcx>, index: &Token) -> Result<Item<'tcx>> {
        let index = self.item(index)?;
        let index = self.plain(index)?;
        let Item::Pointer(base) = base else { return unsupported("an access chain starts at a pointer") };
        let (kind, builder) = (self.body.builder.cx.module.kind(base.pointee).clone(), &mut self.body.builder);
        let known = builder.cx.module.known(index);
        let (address, index) = (builder.field(base.to, 0), builder.bits_of(index));
        let index = builder.resize(index, 32, false);
        let mut layout = base.layout;
        while let Some(inner) = layout
            .filter(|&outer| builder.cx.marking(outer).is_none())
            .and_then(|outer| builder.cx.wrapped_field(outer))
        {
            layout = Some(inner);
        }
        let inner = match layout.map(|layout| (layout, builder.cx.marking(layout))) {
            Some((_, Some((Marked::RuntimeArray | Marked::TypedBuffer, arguments)))) => {
                Some(builder.cx.first_argument(arguments)?)
            }
            Some((layout, marking)) if marking.is_some() || matches!(layout.fields, FieldsShape::Array { .. }) => {
                Some(layout.field(&builder.cx.layouts, 0))
            }
            Some((layout, _)) => {
                let mut sized = builder.cx.fields(layout).filter(|(_, field, _)| !field.is_zst());
                known.and_then(|member| sized.nth(member as usize)).map(|(_, field, _)| field)
            }
            None => None,
        };
        let stride = |builder: &crate::body::Builder, element| {
            inner.map_or(builder.cx.module.width(element) / 8, |inner| inner.size.bytes() as u32)
        };
        let (to, pointee) = match kind {
            Kind::Block(contents) => (builder.enter(address, base.pointee), contents),
            Kind::Array { element, count: None, .. } => {
                (builder.offset(address, index, stride(builder, element)), element)
            }
            Kind::Array { element, count: Some(count), .. }
            | Kind::Vector(element, count)
            | Kind::Matrix(element, count) => {
                (builder.element(address, index, stride(builder, element), count), element)
            }
            Kind::Struct { ref members, .. }
                if let Some(member) = known.and_then(|member| members.get(member as usize)) =>
            {
                (builder.field(address, member.offset), member.ty)
            }
            _ => return unsupported("this index leads nowhere"),
        };
        Ok(Item::Pointer(Pointer { to, pointee, layout: inner }))
    }

    /// The words for these tokens, which follow `skipped` operands, and the types of those that are values.
    fn words(&mut self, instruction: &Instruction, skipped: usize, tokens: &[Token]) -> Result<(Vec<u32>, Vec<Type>)> {
        let is_operand = |kind| !matches!(kind, OperandKind::IdResult | OperandKind::IdResultType);
        let grammar: Vec<_> = instruction.operands.iter().filter(|operand| is_operand(operand.kind)).collect();
        if skipped + tokens.len()
            < grammar.iter().filter(|operand| operand.quantifier == OperandQuantifier::One).count()
        {
            return unsupported(format!("`Op{}` lacks an operand", instruction.opname));
        }
        let keeps_addresses = matches!(instruction.opcode, Op::CompositeConstruct | Op::CompositeInsert);
        let (mut words, mut types) = (Vec::new(), Vec::new());
        for (position, token) in (skipped..).zip(tokens) {
            let value = match token {
                Token::Text(text) => {
                    words.extend(string_words(text));
                    continue;
                }
                Token::Word(word) => {
                    // An enumerant may bring operands of its own, which the instruction's grammar does not list.
                    let kinds = [OperandKind::BuiltIn, OperandKind::FPRoundingMode, OperandKind::MemoryAccess];
                    let mut kinds = grammar.get(position).map(|operand| operand.kind).into_iter().chain(kinds);
                    let number = kinds.find_map(|kind| syntax::enumerant(kind, word));
                    words.push(number.ok_or_else(|| {
                        Unsupported(format!("`{word}` is not an operand of `Op{}`", instruction.opname))
                    })?);
                    continue;
                }
                _ => match self.item(token)? {
                    Item::Function(id, _) | Item::Other(id) => {
                        words.push(id);
                        continue;
                    }
                    Item::Pointer(Pointer { to, pointee, .. })
                        if !keeps_addresses && *self.body.builder.kind(to) == Kind::Address =>
                    {
                        self.body.builder.view(to, pointee)
                    }
                    Item::Pointer(Pointer { to, .. }) if !keeps_addresses => to,
                    item => self.plain(item)?,
                },
            };
            words.push(value.id);
            types.push(value.ty);
        }
        Ok((words, types))
    }

    /// The type of the place that a later line stores this one's result in, or of the operand that takes it.
    fn destination_type(&mut self, line: &Line) -> Result<Option<Type>> {
        if let Some(Token::Operand(index)) = line.result {
            return self.body.builder.cx.type_of(self.rust_type(index)?, Flavor::Declared).map(Some);
        }
        let stores_it =
            |other: &&Line| opcode(other) == Some(Op::Store) && other.operands.get(1) == line.result.as_ref();
        let store = self.lines.iter().map(|(_, line)| line).find(stores_it);
        Ok(store.and_then(|store| self.pointer_at(store.operands.first()).ok()).map(|pointer| pointer.pointee))
    }

    fn constant(&mut self, ty: Type, word: &str) -> Option<Value> {
        let module = &mut self.body.builder.cx.module;
        let bits = match *module.kind(ty) {
            Kind::Float(32) => word.parse::<f32>().ok()?.to_bits().into(),
            Kind::Float(64) => word.parse::<f64>().ok()?.to_bits().into(),
            Kind::Int { .. } => syntax::integer(word)? as u128,
            _ => return None,
        };
        Some(module.scalar(ty, bits))
    }

    fn general(&mut self, line: &Line, instruction: &Instruction) -> Result<Option<Item<'tcx>>> {
        let (op, mut tokens) = (instruction.opcode, &line.operands[..]);
        let has_type = instruction.operands.first().is_some_and(|first| first.kind == OperandKind::IdResultType);
        let named = if has_type { self.type_at(tokens.split_off_first())? } else { None };
        if let (Op::Constant, Some(ty), [Token::Word(word)]) = (op, named, tokens) {
            let value = self
                .constant(ty, word)
                .ok_or_else(|| Unsupported(format!("`{word}` is not a constant of this type")))?;
            return Ok(Some(Item::Value(value, None)));
        }
        if op == Op::Decorate && self.is_marked_by_linker(tokens)? {
            return Ok(None);
        }
        let (mut words, types) = self.words(instruction, 0, tokens)?;
        if let (Op::ImageRead, &[image, ty, ..]) = (op, &types[..])
            && matches!(self.body.builder.cx.module.kind(image), Kind::Opaque(Op::TypeImage, parameters)
                if parameters.get(1) == Some(&(Dim::DimSubpassData as u32)))
        {
            words[1] = self.subpass_origin(Value { id: words[1], ty }).id;
        }
        let module = &mut self.body.builder.cx.module;
        if op.is_type() {
            let numbers: Vec<_> = words.iter().map(|&id| (id, module.known(Value { id, ty: Type(0) }))).collect();
            let number = |id| numbers.iter().find(|known| known.0 == id)?.1.map(|number| number as u32);
            let ty = assembly_types::declared(module, op, &words, number);
            return Ok(Some(Item::Other(ty.ok_or_else(|| Unsupported("this type is malformed".into()))?.0)));
        }
        if !has_type {
            match op {
                Op::Capability => push(&mut module.capabilities, op, &[&words]),
                Op::EntryPoint => push(&mut module.entry_points, op, &[&words]),
                Op::ExecutionMode | Op::ExecutionModeId => push(&mut module.execution_modes, op, &[&words]),
                Op::Extension => push(&mut module.extensions, op, &[&words]),
                _ if op.is_annotation() || op == Op::Name => push(&mut module.decorations, op, &[&words]),
                _ if line.result.is_some() => {
                    return unsupported(format!("`Op{}` cannot be used in `asm!`", instruction.opname));
                }
                Op::Return | Op::ReturnValue => return unsupported("`asm!` cannot return from the function around it"),
                _ if reflect::is_block_terminator(op) => self.body.builder.terminate(op, &words),
                _ => self.body.builder.statement(op, &words),
            }
            return Ok(None);
        }
        let inferred = assembly_types::inferred(module, op, &types, words.get(1..).unwrap_or_default());
        let Some(ty) = (if named.is_some() { named } else { self.destination_type(line)?.or(inferred) }) else {
            return unsupported(format!("cannot infer the result type of `Op{}`: name it", instruction.opname));
        };
        let builder = &mut self.body.builder;
        let value = match op {
            Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => builder.cx.module.global(op, ty, &words),
            _ if op.is_constant() => builder.cx.module.constant(op, ty, &words),
            _ => builder.value(op, ty, &words),
        };
        Ok(Some(match (builder.cx.module.kind(ty).clone(), tokens.first()) {
            (Kind::Pointer(pointee), _) => Item::Pointer(Pointer { to: value, pointee, layout: None }),
            // The address in a slice.
            (Kind::Address, Some(whole)) if let Item::Value(_, Some(layout)) = self.item(whole)? => {
                self.pointer(value, self.body.pointee(layout.ty)?)?
            }
            _ => Item::Value(value, None),
        }))
    }

    /// Vulkan wants the constant (0, 0) here, and `read_subpass` takes it as an argument.
    fn subpass_origin(&mut self, coordinate: Value) -> Value {
        let builder = &mut self.body.builder;
        let mut zeros = Vec::new();
        for part in builder.parts(coordinate) {
            let is_elsewhere = builder.compare_with(Op::INotEqual, part, 0);
            builder.either(is_elsewhere, |it| it.panic("panic", "a subpass can only be read at (0, 0)", &[]), |_| ());
            zeros.push(builder.like(part, 0).id);
        }
        builder.cx.module.constant(Op::ConstantComposite, coordinate.ty, &zeros)
    }

    /// The linker sees whether an index into descriptors is constant, and marks the access if it is not.
    fn is_marked_by_linker(&mut self, tokens: &[Token]) -> Result<bool> {
        let [target, Token::Word(word)] = tokens else { return Ok(false) };
        let is_index =
            |(_, line): &(Span, Line)| opcode(line) == Some(Op::AccessChain) && line.operands.contains(target);
        Ok(syntax::enumerant(OperandKind::Decoration, word) == Some(Decoration::NonUniform as u32)
            && (matches!(self.item(target)?, Item::Pointer(_)) || self.lines.iter().any(is_index)))
    }
}

fn opcode(line: &Line) -> Option<Op> {
    line.instruction.map(|instruction| instruction.opcode)
}

/// A terminator is followed by a label, or else ends an `asm!` that does not return.
fn check_blocks(lines: &[(Span, Line)], returns: bool) -> Result<()> {
    let is_declaration = |op: Op| op.is_annotation() || op.is_type() || op.is_constant() || op.is_debug();
    let mut is_open = true;
    for op in lines.iter().filter_map(|(_, line)| opcode(line)).filter(|&op| !is_declaration(op)) {
        if !is_open && op != Op::Label {
            return unsupported("expected an `OpLabel` after a terminator");
        }
        is_open = !reflect::is_block_terminator(op);
    }
    match (is_open, returns) {
        (true, false) => unsupported("`asm!` with `options(noreturn)` must end in a terminator"),
        (false, true) => unsupported("`asm!` that ends in a terminator needs `options(noreturn)`"),
        _ => Ok(()),
    }
}
