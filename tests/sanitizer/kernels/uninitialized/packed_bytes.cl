// Packs set and unset bytes into a word, and takes the wrong one out again.
//! buffer fresh uchar 128
//! buffer in uchar 64 =index
//! buffer words uint 64
//! buffer out uint 64
//! launch pack_bytes 64 words in fresh
//! launch unpack_byte 64 out words
//! read out
kernel void pack_bytes(global uchar4 *words, global const uchar *in, global const uchar *fresh)
{
    size_t i = get_global_id(0);
    words[i] = (uchar4)(fresh[i], in[i], fresh[i + 64], in[i] + 1);
}

kernel void unpack_byte(global uint *out, global const uint *words)
{
    uint word = rotate(words[get_global_id(0)], 8u);
    out[get_global_id(0)] = (word & 0xff) + (word >> (MENDED ? 16 : 8) & 0xff); // expect uninitialized
}
