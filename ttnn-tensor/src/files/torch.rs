//! What `torch.save` writes: a zip archive of a pickle, and of one file for each storage.

use std::collections::{HashMap, HashSet};

use super::archive::{Archive, Member};
use super::array::{Array, Arrays, Data};
use super::pickle::{Id, Object, Pickle};
use crate::error::{Result, bail, ensure};
use crate::tensor::{DType, Shape, Tensor, element_count};

pub(super) const PICKLE: &str = "data.pkl";

/// Nested dictionaries join their keys into one name, of at most this many bytes.
const LONGEST_NAME: usize = 4096;
/// No real tensor has more dimensions.
const HIGHEST_RANK: usize = 64;

const TYPES: [(&str, DType); 13] = [
    ("torch.DoubleStorage", DType::F64),
    ("torch.FloatStorage", DType::F32),
    ("torch.BFloat16Storage", DType::Bf16),
    ("torch.HalfStorage", DType::F16),
    ("torch.LongStorage", DType::I64),
    ("torch.IntStorage", DType::I32),
    ("torch.ShortStorage", DType::I16),
    ("torch.CharStorage", DType::I8),
    ("torch.ByteStorage", DType::U8),
    ("torch.BoolStorage", DType::Bool),
    ("torch.uint64", DType::U64),
    ("torch.uint32", DType::U32),
    ("torch.uint16", DType::U16),
];

/// A tensor as PyTorch has it: a view of a storage.
struct View<'a> {
    type_name: &'a str,
    storage: &'a str,
    offset: usize,
    shape: Shape,
    strides: Shape,
}

/// The tensors in dictionaries and lists at any depth, named by their keys with dots between. A lone one is named "".
pub(super) fn list(archive: &Archive, members: &[Member], pickle: &Member) -> Result<Arrays> {
    let folder = &pickle.path[..pickle.path.len() - PICKLE.len()];
    let members: HashMap<&str, &Member> =
        members.iter().filter_map(|member| Some((member.path.strip_prefix(folder)?, member))).collect();
    let read = |member: &Member| archive.tensor(member.index, 0, DType::U8, &[member.size as usize]);
    if let Some(order) = members.get("byteorder") {
        ensure!(read(order)?.bytes() == b"little", Input: "it was saved on a big-endian machine");
    }
    let pickle = Pickle::read(read(pickle)?.bytes())?;

    let mut arrays = Arrays::new();
    let mut entered = HashSet::new();
    let mut pending = vec![(String::new(), pickle.root)];
    while let Some((name, id)) = pending.pop() {
        if let Some(view) = pickle.view(id) {
            let Some(storage) = members.get(format!("data/{}", view.storage).as_str()) else {
                bail!(Input: "it lacks the data of `{name}`");
            };
            arrays.insert(name, view.describe(archive, storage));
        } else if entered.insert(id) {
            for (key, child) in pickle.children(id) {
                ensure!(name.len() + key.len() < LONGEST_NAME, Input: "it has a name of over {LONGEST_NAME} bytes");
                pending.push((if name.is_empty() { key } else { format!("{name}.{key}") }, child));
            }
        }
    }
    ensure!(
        !arrays.is_empty(),
        Input: "it holds no dictionary or list of tensors; write it with `torch.save(model.state_dict(), path)`"
    );
    Ok(arrays)
}

impl Pickle {
    fn children(&self, id: Id) -> Vec<(String, Id)> {
        let key = |id: Id| match &self.objects[id] {
            Object::Text(text) => Some(text.chars().take(LONGEST_NAME).collect()),
            Object::Integer(number) => Some(number.to_string()),
            _ => None,
        };
        match &self.objects[id] {
            Object::Dictionary(items) => items.chunks_exact(2).filter_map(|it| Some((key(it[0])?, it[1]))).collect(),
            Object::Sequence(items) => items.iter().enumerate().map(|(index, &it)| (index.to_string(), it)).collect(),
            _ => Vec::new(),
        }
    }

    fn view(&self, id: Id) -> Option<View<'_>> {
        let (mut callee, mut arguments) = self.call(id)?;
        if callee.starts_with("torch._utils._rebuild_parameter") {
            (callee, arguments) = self.call(*arguments.first()?)?;
        }
        let &[storage, offset, shape, strides, ..] = arguments else { return None };
        let Object::Persistent(storage) = self.objects[storage] else { return None };
        let &[_, storage_type, key, ..] = self.sequence(storage)? else { return None };
        let element_type = match callee {
            "torch._utils._rebuild_tensor_v2" => storage_type,
            // Its storage is plain bytes, and the type comes after the gradient's settings.
            "torch._utils._rebuild_tensor_v3" => *arguments.get(6)?,
            _ => return None,
        };
        let (Object::Global(type_name), Object::Text(storage)) = (&self.objects[element_type], &self.objects[key])
        else {
            return None;
        };
        Some(View {
            type_name,
            storage,
            offset: self.count(offset)?,
            shape: self.counts(shape)?,
            strides: self.counts(strides)?,
        })
    }

    fn call(&self, id: Id) -> Option<(&str, &[Id])> {
        let Object::Call { callee, arguments } = self.objects[id] else { return None };
        let Object::Global(callee) = &self.objects[callee] else { return None };
        Some((callee, self.sequence(arguments)?))
    }

    fn sequence(&self, id: Id) -> Option<&[Id]> {
        if let Object::Sequence(items) = &self.objects[id] { Some(items) } else { None }
    }

    fn count(&self, id: Id) -> Option<usize> {
        if let Object::Integer(value) = self.objects[id] { value.try_into().ok() } else { None }
    }

    fn counts(&self, id: Id) -> Option<Shape> {
        let items = self.sequence(id).filter(|items| items.len() <= HIGHEST_RANK)?;
        items.iter().map(|&item| self.count(item)).collect()
    }
}

impl View<'_> {
    fn describe(self, archive: &Archive, storage: &Member) -> Array {
        let Self { type_name, offset, shape, strides, .. } = self;
        let Some(&(_, dtype)) = TYPES.iter().find(|(name, _)| *name == type_name) else {
            return Array { shape, data: Data::Unsupported(type_name.to_owned()) };
        };
        let archive = archive.clone();
        let index = storage.index;
        let count = storage.size as usize / dtype.width();
        let extents = shape.clone();
        let decode = move || gather(&archive.tensor(index, 0, dtype, &[count])?, offset, &extents, &strides);
        Array { shape, data: Data::Encoded { dtype, decode: Box::new(decode) } }
    }
}

/// The view of `storage` as a dense tensor.
fn gather(storage: &Tensor, offset: usize, shape: &[usize], strides: &[usize]) -> Result<Tensor> {
    let count = element_count(shape)?;
    if count == 0 {
        return Tensor::zeros(storage.dtype(), shape);
    }
    let mut last = offset;
    let mut is_dense = true;
    let mut dense_stride = 1;
    for (&extent, &stride) in shape.iter().zip(strides).rev() {
        last = last.saturating_add((extent - 1).saturating_mul(stride));
        is_dense &= extent == 1 || stride == dense_stride;
        dense_stride *= extent;
    }
    ensure!(shape.len() == strides.len() && last < storage.len(), Input: "it reaches outside its storage");
    if is_dense && count == storage.len() {
        return storage.reshape(shape);
    }
    let width = storage.dtype().width();
    let mut tensor = Tensor::for_overwrite(storage.dtype(), shape)?;
    for (mut position, out) in tensor.bytes_mut()?.chunks_exact_mut(width).enumerate() {
        let mut source = offset;
        for (&extent, &stride) in shape.iter().zip(strides).rev() {
            source += position % extent * stride;
            position /= extent;
        }
        out.copy_from_slice(&storage.bytes()[source * width..][..width]);
    }
    Ok(tensor)
}
