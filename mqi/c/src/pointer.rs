//! Every touch of the caller's memory.
//!
//! A `Pointer` cannot be made from an address: it comes only from a C caller, as an argument or inside a
//! structure. That caller promises, as the MQI requires, that one which is not null leads to what the
//! other arguments say it does. Everything here rests on that promise, and assumes no alignment.

#![expect(unsafe_code, reason = "this is the boundary")]

use std::mem::offset_of;
use std::ops::{Deref, DerefMut};
use std::{ptr, slice};

use bytes::Bytes;
use weir_client::{Descriptor, MqResult, Text};

use crate::abi::*;
use crate::outcome::{ensure, fail};

/// # Safety
/// Any bytes must make a valid value.
pub unsafe trait Plain: Copy {}

unsafe impl Plain for u8 {}
unsafe impl Plain for i32 {}
unsafe impl Plain for i64 {}
unsafe impl Plain for Descriptor {}
unsafe impl<const N: usize> Plain for Text<N> {}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Pointer<T>(*mut T);

// SAFETY: the only ones kept after a call are callbacks and their areas, which the MQI runs on any thread.
unsafe impl<T> Send for Pointer<T> {}
unsafe impl<T> Sync for Pointer<T> {}

impl<T: Plain> Pointer<T> {
    pub const NULL: Self = Self(ptr::null_mut());

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn cast<U>(self) -> Pointer<U> {
        Pointer(self.0.cast())
    }

    /// `bytes` further on.
    pub fn offset<U>(self, bytes: isize) -> Pointer<U> {
        Pointer(if self.is_null() { ptr::null_mut() } else { self.0.wrapping_byte_offset(bytes).cast() })
    }

    pub fn index(self, index: usize) -> Self {
        self.offset((index * size_of::<T>()) as isize)
    }

    /// Many fields come in pairs: a pointer, or else an offset from the start of their structure.
    pub fn or_offset<S: Plain>(self, structure: Pointer<S>, offset: i32) -> Self {
        if self.is_null() && offset != 0 { structure.offset(offset as isize) } else { self }
    }

    pub fn required(self, reason: i32, what: &str) -> MqResult<Self> {
        if self.is_null() { Err(fail(reason, format!("the pointer to {what} is null"))) } else { Ok(self) }
    }

    pub fn get(self) -> Option<T> {
        // SAFETY: the caller's promise.
        (!self.is_null()).then(|| unsafe { self.0.read_unaligned() })
    }

    /// Does nothing if the pointer is null.
    pub fn set(self, value: T) {
        if !self.is_null() {
            // SAFETY: the caller's promise.
            unsafe { self.0.write_unaligned(value) }
        }
    }

    pub fn items(self, count: usize) -> impl Iterator<Item = T> {
        (0..count).map_while(move |index| self.index(index).get())
    }
}

impl Pointer<u8> {
    /// `reasons` are those for a null pointer and for a negative length.
    pub fn buffer(self, length: i32, reasons: (i32, i32)) -> MqResult<Buffer> {
        let length = usize::try_from(length).map_err(|_| fail(reasons.1, "a buffer's length is negative"))?;
        ensure(length == 0 || !self.is_null(), reasons.0, "the pointer to a buffer is null")?;
        Ok(Buffer { start: self, length })
    }

    /// Up to a NUL, or `length_max` bytes, and never reading beyond either.
    pub fn string(self, length_max: usize) -> Buffer {
        Buffer { start: self, length: self.items(length_max).take_while(|&byte| byte != 0).count() }
    }

    /// As `buffer`, where a length of -1 stands for a string that ends with a NUL.
    pub fn buffer_or_string(self, length: i32, reasons: (i32, i32)) -> MqResult<Buffer> {
        match length {
            MQVS_NULL_TERMINATED => Ok(self.required(reasons.0, "a string")?.string(i32::MAX as usize)),
            _ => self.buffer(length, reasons),
        }
    }

    /// Runs the function that this points to. An empty `data` is passed as null.
    pub fn call_back(
        self,
        connection: i32,
        message: Option<(&mut MQMD, &mut MQGMO, &mut [u8])>,
        context: &mut MQCBC,
    ) {
        type Function = unsafe extern "C" fn(i32, *mut MQMD, *mut MQGMO, *mut u8, *mut MQCBC);
        let (descriptor, options, data) = match message {
            Some((descriptor, options, [])) => (&raw mut *descriptor, &raw mut *options, ptr::null_mut()),
            Some((descriptor, options, data)) => (&raw mut *descriptor, &raw mut *options, data.as_mut_ptr()),
            None => (ptr::null_mut(), ptr::null_mut(), ptr::null_mut()),
        };
        // SAFETY: the caller registered it as an MQCB_FUNCTION, and null becomes `None`.
        if let Some(function) = unsafe { std::mem::transmute::<*mut u8, Option<Function>>(self.0) } {
            unsafe { function(connection, descriptor, options, data, context) }
        }
    }
}

pub const BUFFER_REASONS: (i32, i32) = (MQRC_BUFFER_ERROR, MQRC_BUFFER_LENGTH_ERROR);

#[derive(Clone, Copy)]
pub struct Buffer {
    start: Pointer<u8>,
    pub length: usize,
}

impl Buffer {
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the caller's promise. Only an empty buffer can be null.
        if self.length == 0 { &[] } else { unsafe { slice::from_raw_parts(self.start.0, self.length) } }
    }

    /// A message's body, without a copy. It must be dropped before the call returns to C.
    pub fn lend(&self) -> Bytes {
        // SAFETY: it goes only to `Session::call`, which keeps no part of a put.
        Bytes::from_static(unsafe { &*ptr::from_ref(self.bytes()) })
    }

    /// Writes as much as fits, and says whether that was all.
    pub fn write(&self, bytes: &[u8]) -> bool {
        // SAFETY: the caller's promise. The two may overlap, and a copy of nothing may be to null.
        unsafe { ptr::copy(bytes.as_ptr(), self.start.0, bytes.len().min(self.length)) };
        bytes.len() <= self.length
    }

    /// As `write`, and fills the rest with `padding`.
    pub fn write_padded(&self, bytes: &[u8], padding: &[u8]) -> bool {
        let padded: Vec<u8> = bytes.iter().chain(padding.iter().cycle()).take(self.length).copied().collect();
        self.write(&padded);
        bytes.len() <= self.length
    }
}

impl<T: Structure> Pointer<T> {
    /// Checks the StrucId and Version. Fields that the version lacks have their defaults.
    pub fn read(self, reason: i32) -> MqResult<T> {
        Ok(self.read_with_length(reason)?.0)
    }

    /// As `read`, and the fields that the version has are written back when the result is dropped.
    pub fn update(self, reason: i32) -> MqResult<Updated<T>> {
        let (value, length) = self.read_with_length(reason)?;
        Ok(Updated { value, length, place: self })
    }

    fn read_with_length(self, reason: i32) -> MqResult<(T, usize)> {
        let name = T::NAME;
        self.required(reason, name)?;
        let mut value = T::DEFAULT;
        let version_at = if name == MQCD::NAME { offset_of!(MQCD, Version) } else { size_of::<Text<4>>() };
        let expected = Pointer(&raw mut value).cast::<Text<4>>().get();
        if name != MQCD::NAME && self.cast().get() != expected {
            return Err(fail(reason, format!("the {name}'s StrucId is wrong")));
        }
        let version = self.offset::<i32>(version_at as isize).get().unwrap_or_default();
        let Some(&length) = T::VERSION_BYTES.get((version as usize).wrapping_sub(1)) else {
            return Err(fail(reason, format!("an {name} has no version {version}")));
        };
        // SAFETY: the caller's promise, and no version is longer than `T`.
        unsafe { ptr::copy_nonoverlapping(self.0.cast::<u8>(), (&raw mut value).cast(), length) };
        Ok((value, length))
    }
}

pub struct Updated<T: Structure> {
    value: T,
    length: usize,
    pub place: Pointer<T>,
}

impl<T: Structure> Deref for Updated<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Structure> DerefMut for Updated<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

impl<T: Structure> Drop for Updated<T> {
    fn drop(&mut self) {
        // SAFETY: these are the bytes that were read.
        unsafe {
            ptr::copy_nonoverlapping((&raw const self.value).cast::<u8>(), self.place.0.cast(), self.length)
        }
    }
}

impl MQMD {
    pub fn descriptor(&self) -> Descriptor {
        // SAFETY: both are plain, without padding, and of one size.
        Descriptor { version: 2, ..unsafe { std::mem::transmute::<Self, Descriptor>(*self) } }
    }

    /// Keeps its own version.
    pub fn set_descriptor(&mut self, descriptor: &Descriptor) {
        // SAFETY: as above.
        *self =
            Self { Version: self.Version, ..unsafe { std::mem::transmute::<Descriptor, Self>(*descriptor) } };
    }
}
