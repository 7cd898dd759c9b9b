//! Appends instructions to one function. It knows SPIR-V's types, and nothing of MIR.

use crate::context::{Context, Unsupported};
use crate::locations::Location;
use crate::module::{Id, Kind, Type, Value, push, sets};
use rspirv::spirv::{GlslStd450Op, Op, StorageClass};
use rustc_span::Span;

/// A longer array is converted in memory, and not element by element.
const MAX_CONVERTED_ELEMENTS: u32 = 64;

pub struct Builder<'a, 'tcx> {
    pub cx: &'a mut Context<'tcx>,
    parameters: Vec<Value>,
    variables: Vec<u32>,
    code: Vec<u32>,
    /// Whether the current block still lacks its terminator.
    pub is_open: bool,
    span: Span,
    written_span: Span,
    written_location: Option<Location>,
}

impl<'a, 'tcx> Builder<'a, 'tcx> {
    pub fn new(cx: &'a mut Context<'tcx>) -> Self {
        let (parameters, variables, code, span) = Default::default();
        Self { cx, parameters, variables, code, is_open: true, span, written_span: span, written_location: None }
    }

    pub fn finish(self, id: Id, result: Type, control: u32) {
        let module = &mut self.cx.module;
        let types: Vec<_> = self.parameters.iter().map(|parameter| parameter.ty).collect();
        let (ty, entry) = (module.function_type(result, &types), module.new_id());
        let words = &mut module.functions;
        push(words, Op::Function, &[&[result.0, id, control, ty.0]]);
        self.parameters.iter().for_each(|value| push(words, Op::FunctionParameter, &[&[value.ty.0, value.id]]));
        push(words, Op::Label, &[&[entry]]);
        words.extend(self.variables.into_iter().chain(self.code));
        push(words, Op::FunctionEnd, &[]);
    }

    /// Says where the instructions that follow come from.
    pub fn locate(&mut self, span: Span) {
        self.span = span;
    }

    pub fn span(&self) -> Span {
        self.span
    }

    fn write_location(&mut self) {
        if std::mem::replace(&mut self.written_span, self.span) != self.span
            && let Some(location) = self.cx.location(self.span)
            && self.written_location.replace(location) != Some(location)
        {
            let [a, b, c, d] = location.range.map(|number| self.cx.module.word(number).id);
            self.note(sets::LOCATION, &[location.file, a, b, c, d]);
        }
    }

    /// Tells the linker something about the code that follows.
    pub fn note(&mut self, kind: u32, operands: &[Id]) {
        let module = &mut self.cx.module;
        let head = [module.void().0, module.new_id(), module.instruction_set(sets::NOTES), kind];
        push(&mut self.code, Op::ExtInst, &[&head, operands]);
    }

    pub fn statement(&mut self, op: Op, operands: &[u32]) {
        self.write_location();
        push(&mut self.code, op, &[operands]);
    }

    pub fn value(&mut self, op: Op, ty: Type, operands: &[u32]) -> Value {
        let id = self.cx.module.new_id();
        self.write_location();
        push(&mut self.code, op, &[&[ty.0, id], operands]);
        Value { id, ty }
    }

    pub fn extended(&mut self, set: &str, number: u32, ty: Type, operands: &[u32]) -> Value {
        let set = self.cx.module.instruction_set(set);
        self.value(Op::ExtInst, ty, &[&[set, number], operands].concat())
    }

    pub fn glsl(&mut self, function: GlslStd450Op, operands: &[Value]) -> Value {
        self.extended(sets::GLSL, function as u32, operands[0].ty, &ids(operands))
    }

    pub fn parameter(&mut self, ty: Type) -> Value {
        self.parameters.push(Value { id: self.cx.module.new_id(), ty });
        self.parameters[self.parameters.len() - 1]
    }

    pub fn label(&mut self) -> Id {
        self.cx.module.new_id()
    }

    pub fn start(&mut self, label: Id) {
        push(&mut self.code, Op::Label, &[&[label]]);
        self.is_open = true;
    }

    pub fn terminate(&mut self, op: Op, operands: &[u32]) {
        self.statement(op, operands);
        self.is_open = false;
    }

    pub fn branch(&mut self, target: Id) {
        self.terminate(Op::Branch, &[target]);
    }

    pub fn branch_if(&mut self, condition: Value, then: Id, otherwise: Id) {
        self.terminate(Op::BranchConditional, &[condition.id, then, otherwise]);
    }

    /// Runs one of two arms, which may end their blocks.
    pub fn either(&mut self, condition: Value, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        let [first, second, join] = [(); 3].map(|()| self.label());
        self.branch_if(condition, first, second);
        self.start(first);
        then(self);
        if self.is_open {
            self.branch(join);
        }
        self.start(second);
        otherwise(self);
        self.branch(join);
        self.start(join);
    }

    /// Runs `body` with each index below `count`.
    pub fn repeat(&mut self, count: Value, body: impl FnOnce(&mut Self, Value)) {
        let [test, inside, end] = [(); 3].map(|()| self.label());
        let (counter, zero) = (self.variable(count.ty), self.like(count, 0));
        self.store(counter, zero);
        self.branch(test);
        self.start(test);
        let index = self.load(counter, count.ty);
        let goes_on = self.compare(Op::ULessThan, index, count);
        self.branch_if(goes_on, inside, end);
        self.start(inside);
        body(self, index);
        let next = self.with_constant(Op::IAdd, index, 1);
        self.store(counter, next);
        self.branch(test);
        self.start(end);
    }

    /// `message` is a format for `debug_printf!`.
    pub fn panic(&mut self, kind: &str, message: &str, arguments: &[Value]) {
        let (void, texts) = (self.cx.module.void(), [kind, message].map(|text| self.cx.module.string(text)));
        self.extended(sets::NOTES, sets::PANIC, void, &[&texts[..], &ids(arguments)].concat());
        push(&mut self.code, Op::Unreachable, &[]);
        self.is_open = false;
    }

    /// Ends the block with an error that the linker reports if it gets here.
    pub fn give_up(&mut self, Unsupported(reason): &Unsupported) {
        if !self.is_open {
            let label = self.label();
            self.start(label);
        }
        let void = self.cx.module.void();
        let error = self.extended(sets::ERROR, 0, void, &[]);
        self.cx.module.note(error.id, &format!("Z{reason}"));
        self.panic("abort", "", &[]);
    }

    pub fn call(&mut self, function: Id, result: Type, arguments: &[Value]) -> Value {
        self.value(Op::FunctionCall, result, &[&[function], &ids(arguments)[..]].concat())
    }

    /// Calls a function of the crate `runtime`.
    pub fn call_runtime(&mut self, name: &str, result: Type, arguments: &[Value]) -> Value {
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty).collect();
        let function = self.cx.import(&format!("__spirv_{name}"), result, &types);
        self.call(function, result, arguments)
    }

    pub fn kind(&self, value: Value) -> &Kind {
        self.cx.module.kind(value.ty)
    }

    pub fn is_nothing(&self, ty: Type) -> bool {
        *self.cx.module.kind(ty) == Kind::Void
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        if let Kind::Vector(..) = self.kind(then) {
            let parts: Vec<_> = self.parts(then).into_iter().zip(self.parts(otherwise)).collect();
            let parts: Vec<_> = parts.into_iter().map(|(a, b)| self.select(condition, a, b)).collect();
            return self.construct(then.ty, &parts);
        }
        self.value(Op::Select, then.ty, &[condition.id, then.id, otherwise.id])
    }

    pub fn construct(&mut self, ty: Type, parts: &[Value]) -> Value {
        self.value(Op::CompositeConstruct, ty, &ids(parts))
    }

    pub fn extract(&mut self, value: Value, index: usize, ty: Type) -> Value {
        self.value(Op::CompositeExtract, ty, &[value.id, index as u32])
    }

    pub fn parts(&mut self, value: Value) -> Vec<Value> {
        let members = self.cx.module.members(value.ty).into_iter().enumerate();
        members.map(|(index, member)| self.extract(value, index, member.ty)).collect()
    }

    /// The same bytes as a value of another type, such as from a carried type to its declared twin.
    pub fn convert(&mut self, value: Value, to: Type) -> Value {
        let module = &self.cx.module;
        let is_matrix = |kind: &Kind| matches!(kind, Kind::Matrix(..));
        let op = match (self.kind(value), module.kind(to)) {
            _ if value.ty == to => return value,
            (_, Kind::Void) => return self.cx.module.nothing(),
            (Kind::Void, _) => return self.cx.module.undefined(to),
            _ if module.holds(value.ty, &is_matrix) || module.holds(to, &is_matrix) => {
                return self.convert_parts(value, to);
            }
            (Kind::Address, Kind::Int { width: 32, .. }) => Op::ConvertPtrToU,
            (Kind::Int { width: 32, .. }, Kind::Address) => Op::ConvertUToPtr,
            (Kind::Int { .. } | Kind::Float(_), Kind::Int { .. } | Kind::Float(_)) => Op::Bitcast,
            (&Kind::Vector(a, count), &Kind::Vector(b, other))
                if count == other && module.width(a) == module.width(b) && module.width(a) > 8 =>
            {
                Op::Bitcast
            }
            _ => return self.convert_in_memory(value, to),
        };
        self.value(op, to, &[value.id])
    }

    fn convert_parts(&mut self, value: Value, to: Type) -> Value {
        let parts: Vec<_> = self.parts(value).into_iter().zip(self.cx.module.members(to)).collect();
        let parts: Vec<_> = parts.into_iter().map(|(part, member)| self.convert(part, member.ty)).collect();
        self.construct(to, &parts)
    }

    fn convert_in_memory(&mut self, value: Value, to: Type) -> Value {
        // The variable's type must have a place for each byte that is read, and matters only if it stays in memory.
        let is_long = |kind: &Kind| matches!(kind, Kind::Array { count, .. } if *count > Some(MAX_CONVERTED_ELEMENTS));
        let holds = if self.cx.module.holds(value.ty, &is_long) { value.ty } else { to };
        let variable = self.variable(holds);
        let address = self.field(variable, 0);
        self.store(address, value);
        self.load(address, to)
    }

    pub fn variable(&mut self, holds: Type) -> Value {
        let variable = Value { ty: self.cx.module.ty(Kind::Pointer(holds)), id: self.cx.module.new_id() };
        push(&mut self.variables, Op::Variable, &[&[variable.ty.0, variable.id, StorageClass::Function as u32]]);
        variable
    }

    /// A variable as it is if it holds a `ty`, and otherwise its address.
    fn accessible(&mut self, pointer: Value, ty: Type) -> Value {
        if *self.kind(pointer) == Kind::Pointer(ty) { pointer } else { self.field(pointer, 0) }
    }

    pub fn load(&mut self, pointer: Value, ty: Type) -> Value {
        if self.is_nothing(ty) {
            return self.cx.module.nothing();
        }
        let pointer = self.accessible(pointer, ty);
        self.value(Op::Load, ty, &[pointer.id])
    }

    pub fn store(&mut self, pointer: Value, value: Value) {
        if !self.is_nothing(value.ty) {
            let pointer = self.accessible(pointer, value.ty);
            self.statement(Op::Store, &[pointer.id, value.id]);
        }
    }

    fn chain(&mut self, op: Op, seen_as: Type, base: Value, index: Value) -> Value {
        let ty = self.cx.module.address();
        self.value(op, ty, &[seen_as.0, base.id, index.id])
    }

    /// The address some bytes into a variable, or after another address.
    pub fn field(&mut self, pointer: Value, offset: u32) -> Value {
        if offset == 0 && *self.kind(pointer) == Kind::Address {
            return pointer;
        }
        let (bytes, offset) = (self.cx.module.bytes(None), self.cx.module.word(offset));
        self.chain(Op::UntypedAccessChainKHR, bytes, pointer, offset)
    }

    /// The address of an element of an array. The index is known to be below the count.
    pub fn element(&mut self, address: Value, index: Value, stride: u32, count: u32) -> Value {
        if stride == 0 || count == 0 {
            return address;
        }
        let element = self.cx.module.bytes(Some(stride));
        let array = self.cx.module.ty(Kind::Array { element, count: Some(count), stride: None });
        self.chain(Op::UntypedAccessChainKHR, array, address, index)
    }

    /// Pointer arithmetic.
    pub fn offset(&mut self, address: Value, index: Value, stride: u32) -> Value {
        if stride == 0 {
            return address;
        }
        let element = self.cx.module.bytes(Some(stride));
        self.chain(Op::UntypedPtrAccessChainKHR, element, address, index)
    }

    /// The same address, with the promise of a slice: that nothing derived from it leaves these elements.
    pub fn within(&mut self, address: Value, count: Value, stride: u32) -> Value {
        if stride == 0 {
            return address;
        }
        let stride = self.cx.module.word(stride);
        self.extended(sets::ADDRESS, sets::WITHIN, address.ty, &[address.id, count.id, stride.id])
    }

    /// From the descriptor of a buffer to its contents.
    pub fn enter(&mut self, descriptor: Value, block: Type) -> Value {
        let first = self.cx.module.word(0);
        self.chain(Op::UntypedAccessChainKHR, block, descriptor, first)
    }

    pub fn array_length(&mut self, descriptor: Value, block: Type) -> Value {
        let word = self.cx.module.unsigned(32);
        self.value(Op::UntypedArrayLengthKHR, word, &[block.0, descriptor.id, 0])
    }

    /// The typed pointer that an instruction other than a load or a store needs.
    pub fn view(&mut self, address: Value, pointee: Type) -> Value {
        let ty = self.cx.module.ty(Kind::Pointer(pointee));
        self.value(Op::Bitcast, ty, &[address.id])
    }
}

pub fn ids(values: &[Value]) -> Vec<Id> {
    values.iter().map(|value| value.id).collect()
}
