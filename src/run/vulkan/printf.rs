//! Reads what kernels have printed into the module's data. `docs/vulkan.md` has the layout.

use crate::run::printf::{convert, expand, number};
use crate::spirv::vulkan::reflection::PrintfBuffer;

/// The text of the records, which are then cleared.
pub(super) fn take(data: &mut [u8], buffer: PrintfBuffer) -> Option<String> {
    let start = usize::try_from(buffer.offset).ok()?;
    let used = number(data.get(start..)?.get(..4)?).min(buffer.size.checked_sub(4)?) as usize;
    let mut records = data.get(start + 4..)?.get(..used)?;
    let string = |distance: &[u8]| {
        let distance = number(distance.get(..4)?) as i32;
        data.get(start.checked_add_signed(distance as isize)?..)?.split(|&byte| byte == 0).next()
    };
    let mut text = String::new();
    while let Some(length @ 8..) = records.get(..4).map(number) {
        let Some((_, mut record)) = records.split_off(..length as usize).map(|it| it.split_at(4)) else {
            break;
        };
        let format = String::from_utf8_lossy(record.split_off(..4).and_then(string).unwrap_or_default());
        text.extend(expand(&format, |options, conversion| {
            let size = number(record.split_off(..4)?) as usize;
            let bytes = &record.split_off(..size.next_multiple_of(4))?[..size];
            convert(options, conversion, if conversion == 's' { string(bytes)? } else { bytes })
        }));
    }
    data[start..start + 4 + used].fill(0);
    Some(text)
}
