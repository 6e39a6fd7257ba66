/*
 * A block has literals, and matches of three numbers: how many literals to take, how many bytes to
 * copy, and from how far back. Each is coded by asymmetric numeral systems (Duda 2013), in a stream
 * of bits that is read from its end.
 */
#include "formats/lzfse.h"

#include "base/alloc.h"
#include "formats/splats/packing.h"

enum {
    HEADER_SIZE = 32,
    MAX_LITERALS = 40000,
    MAX_STATES = 1024,
    MAX_COPY = 2359,
    LITERAL_CODERS = 4, /* take turns */
};

/* In the order in which a block gives their frequencies. */
enum alphabet {
    TAKEN,
    COPIED,
    DISTANCE,
    LITERAL,
    ALPHABETS,
};

static const struct {
    uint32_t symbols, states;
} alphabets[ALPHABETS] = {{20, 64}, {20, 64}, {64, 256}, {256, MAX_STATES}};

/* A symbol stands for a range of values, and so many further bits choose among them. */
static uint32_t further_bits(enum alphabet kind, uint32_t symbol)
{
    static const uint8_t of_long_runs[2][4] = {{2, 3, 5, 8}, {3, 5, 8, 11}};
    return kind == DISTANCE                 ? symbol / 4
           : kind == LITERAL || symbol < 16 ? 0
                                            : of_long_runs[kind][symbol - 16];
}

typedef struct state {
    uint32_t first_value, first_successor;
    uint8_t value_bits, successor_bits;
} state;

/* Counts bits from its start. After an overrun it gives zeros. */
typedef struct bit_stream {
    const uint8_t *bytes;
    int64_t at, size;
    bool has_overrun;
} bit_stream;

static uint32_t bits_at(bit_stream *stream, int64_t first, uint32_t count)
{
    uint64_t window = 0;
    stream->has_overrun |= first < 0 || first + count > stream->size;
    for (int64_t i = (first + count + 7) / 8; !stream->has_overrun && i-- > first / 8;)
        window = window << 8 | stream->bytes[i];
    return (uint32_t)(window >> (first & 7)) & ((1U << count) - 1);
}

static uint32_t take_forwards(bit_stream *stream, uint32_t count)
{
    stream->at += count;
    return bits_at(stream, stream->at - count, count);
}

static uint32_t take_backwards(bit_stream *stream, uint32_t count)
{
    return bits_at(stream, stream->at -= count, count);
}

/* Up to four leading ones say how many bits follow. */
static uint32_t take_frequency(bit_stream *stream)
{
    static const uint8_t firsts[] = {0, 2, 4, 8, 24}, bits[] = {1, 1, 2, 4, 10};
    if (!take_forwards(stream, 1))
        return take_forwards(stream, bits[0]);
    size_t ones = 1;
    while (ones < 4 && take_forwards(stream, 1))
        ones++;
    return firsts[ones] + take_forwards(stream, bits[ones]);
}

/* A symbol has as many states as its frequency, whose successors together cover all states. */
static bool read_table(bit_stream *frequencies, enum alphabet kind, state *table)
{
    uint32_t states = alphabets[kind].states, used = 0, value = 0;
    for (uint32_t symbol = 0; symbol < alphabets[kind].symbols; symbol++) {
        uint32_t frequency = take_frequency(frequencies), bits = further_bits(kind, symbol);
        TRY(frequency <= states - used);
        for (uint32_t rank = frequency; rank < 2 * frequency; rank++) {
            int shift = __builtin_clz(rank) - __builtin_clz(states);
            table[used++] = (state){value, (rank << shift) - states, (uint8_t)bits, (uint8_t)shift};
        }
        value += 1U << bits;
    }
    return !frequencies->has_overrun;
}

static uint32_t take_value(bit_stream *stream, const state *table, uint32_t *now)
{
    state own = table[*now];
    *now = own.first_successor + take_backwards(stream, own.successor_bits);
    return own.first_value + take_backwards(stream, own.value_bits);
}

typedef struct block {
    uint32_t literal_count, match_count;
    bit_stream literal_bits, match_bits;
    uint32_t literal_states[LITERAL_CODERS], match_states[LITERAL];
    state tables[ALPHABETS][MAX_STATES];
    uint8_t literals[MAX_LITERALS];
} block;

/* The last byte of a stream may have up to seven bits to spare. */
static bit_stream stream_of(const uint8_t *bytes, uint32_t size, uint32_t last_bits_less_one)
{
    return (bit_stream){bytes, INT64_C(8) * size - 7 + last_bits_less_one, INT64_C(8) * size,
                        false};
}

/* Returns the size of the whole block, or zero. */
static size_t read_header(const uint8_t *data, size_t size, block *own)
{
    bit_stream fields = {data, 64, INT64_C(8) * HEADER_SIZE, false};
    own->literal_count = take_forwards(&fields, 20);
    uint32_t literal_size = take_forwards(&fields, 20);
    own->match_count = take_forwards(&fields, 20);
    uint32_t last_literal_bits = take_forwards(&fields, 4) & 7;
    for (size_t i = 0; i < LITERAL_CODERS; i++)
        own->literal_states[i] = take_forwards(&fields, 10);
    uint32_t match_size = take_forwards(&fields, 20),
             last_match_bits = take_forwards(&fields, 4) & 7;
    size_t header_size = load_u32(data + fields.at / 8);
    fields.at += 32;
    for (size_t i = 0; i < LITERAL; i++)
        own->match_states[i] = take_forwards(&fields, 10);
    size_t whole = header_size + literal_size + match_size;
    if (header_size < HEADER_SIZE || whole > size || own->literal_count > MAX_LITERALS)
        return 0;
    fields = (bit_stream){data, INT64_C(8) * HEADER_SIZE, 8 * (int64_t)header_size, false};
    for (enum alphabet kind = 0; kind < ALPHABETS; kind++)
        if (!read_table(&fields, kind, own->tables[kind]))
            return 0;
    own->literal_bits = stream_of(data + header_size, literal_size, last_literal_bits);
    own->match_bits = stream_of(data + header_size + literal_size, match_size, last_match_bits);
    return whole;
}

static bool decode_block(block *own, size_t end, text_buffer *bytes)
{
    for (uint32_t i = 0; i < own->literal_count; i++)
        own->literals[i] = (uint8_t)take_value(&own->literal_bits, own->tables[LITERAL],
                                               &own->literal_states[i % LITERAL_CODERS]);
    for (uint32_t i = 0, used = 0, distance = 0; i < own->match_count && !bytes->failed; i++) {
        uint32_t match[LITERAL];
        for (size_t kind = 0; kind < LITERAL; kind++)
            match[kind] = take_value(&own->match_bits, own->tables[kind], &own->match_states[kind]);
        distance = match[DISTANCE] ? match[DISTANCE] : distance;
        TRY(used + match[TAKEN] <= own->literal_count &&
            bytes->length + match[TAKEN] + match[COPIED] <= end);
        text_add_bytes(bytes, own->literals + used, match[TAKEN]);
        used += match[TAKEN];
        TRY(!match[COPIED] || (distance && distance <= bytes->length));
        char copy[MAX_COPY];
        for (size_t k = 0; k < match[COPIED]; k++)
            copy[k] = bytes->data[bytes->length - distance + k % distance];
        text_add_bytes(bytes, copy, match[COPIED]);
    }
    return !own->literal_bits.has_overrun && !own->match_bits.has_overrun && bytes->length == end;
}

bool lzfse_decode(const uint8_t *data, size_t size, size_t limit, text_buffer *bytes)
{
    for (size_t used; size < 4 || memcmp(data, "bvx$", 4) != 0; data += used, size -= used) {
        TRY(size >= 8 && load_u32(data + 4) <= limit - bytes->length);
        size_t unpacked = load_u32(data + 4);
        if (memcmp(data, "bvx-", 4) == 0) {
            TRY((used = 8 + unpacked) <= size);
            text_add_bytes(bytes, data + 8, unpacked);
            continue;
        }
        block own = {0};
        TRY(size >= HEADER_SIZE && memcmp(data, "bvx2", 4) == 0 &&
            (used = read_header(data, size, &own)) &&
            (decode_block(&own, bytes->length + unpacked, bytes) || bytes->failed));
    }
    return true;
}
