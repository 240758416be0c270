//! Puts the video that the browser records, AV1 in MP4, into WebM. The pictures are not encoded anew.

use std::time::Duration;

use re_mp4::Mp4;

/// `None` if it has no pictures, or is not what we take it for. Also returns how long it is.
pub fn from_mp4(mut bytes: Vec<u8>) -> Option<(Vec<u8>, Duration)> {
    put_codec_first(&mut bytes)?;
    let mp4 = Mp4::read_bytes(&bytes).ok()?;
    let is_av1 =
        |track: &&re_mp4::Track| track.codec_string(&mp4).is_some_and(|it| it.starts_with("av01"));
    let track = mp4.tracks().values().find(is_av1)?;
    let first = track.samples.first()?.composition_timestamp;
    let milliseconds =
        |time: i64| u64::try_from(time - first).unwrap_or(0) * 1000 / track.timescale.max(1);
    let last = track.samples.last()?;
    let length = milliseconds(last.composition_timestamp + i64::try_from(last.duration).ok()?);

    // The numbers are the ids of Matroska's elements (RFC 9559).
    let info = [
        number(0x2A_D7B1, 1_000_000),
        element(0x4489, &(length as f64).to_be_bytes()),
        element(0x4D80, b"Pilotfish"),
        element(0x5741, b"Pilotfish"),
    ];
    let size = [number(0xB0, track.width.into()), number(0xBA, track.height.into())];
    let entry = [
        number(0xD7, 1),
        number(0x73C5, 1),
        number(0x83, 1),
        element(0x86, b"V_AV1"),
        element(0x63A2, &track.raw_codec_config(&mp4)?),
        element(0xE0, &size.concat()),
    ];
    let mut segment = element(0x1549_A966, &info.concat());
    segment.extend(element(0x1654_AE6B, &element(0xAE, &entry.concat())));
    // A cluster for each picture needs no times within it.
    for sample in &track.samples {
        let head = [0x81, 0, 0, if sample.is_sync { 0x80 } else { 0 }];
        let block = element(0xA3, &[&head, bytes.get(sample.byte_range())?].concat());
        let time = number(0xE7, milliseconds(sample.composition_timestamp));
        segment.extend(element(0x1F43_B675, &[time, block].concat()));
    }
    let header = [element(0x4282, b"webm"), number(0x4287, 4), number(0x4285, 2)];
    let file = [element(0x1A45_DFA3, &header.concat()), element(0x1853_8067, &segment)].concat();
    Some((file, Duration::from_millis(length)))
}

/// The library expects the codec's settings as the first box in a track's description.
fn put_codec_first(mp4: &mut [u8]) -> Option<()> {
    // From the name `stsd`: its own fields, and those of a visual sample entry (ISO 14496-12).
    const TO_FIRST_BOX: usize = 12 + 86;
    let find = |name: &[u8]| mp4.windows(4).position(|it| it == name);
    let (first, codec) = (find(b"stsd")? + TO_FIRST_BOX, find(b"av1C")?.checked_sub(4)?);
    let size = u32::from_be_bytes(*mp4[codec..].first_chunk()?) as usize;
    mp4.get_mut(first..codec + size)?.rotate_left(codec.checked_sub(first)?);
    Some(())
}

fn element(id: u32, content: &[u8]) -> Vec<u8> {
    let id = &id.to_be_bytes()[id.leading_zeros() as usize / 8..];
    [id, &(1 << 56 | content.len() as u64).to_be_bytes(), content].concat()
}

fn number(id: u32, value: u64) -> Vec<u8> {
    element(id, &value.to_be_bytes())
}
