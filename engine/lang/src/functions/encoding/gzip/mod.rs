//! Gzip with the very bytes that Terraform writes.
//!
//! Deflate leaves matches and block types to the compressor. `base64gzip` results are stored in
//! state, so any other valid stream would plan a change; this one makes Go's choices at its default
//! level.

mod block;
mod huffman;
mod matcher;

use block::BlockWriter;

const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];

pub(super) fn compress(input: &[u8]) -> Vec<u8> {
    let mut writer = BlockWriter::after(HEADER.to_vec());
    matcher::for_each_block(input, |tokens, plain| writer.write_smallest(tokens, plain));
    // Terraform flushes and then closes, and each leaves an empty block.
    writer.write_stored(&[], false);
    writer.write_stored(&[], true);
    let mut bytes = writer.into_bytes();
    bytes.extend(crc32fast::hash(input).to_le_bytes());
    bytes.extend((input.len() as u32).to_le_bytes());
    bytes
}
