// The DNG opcodes that change each sample on its own, as the specification defines them. A whole run of them is one
// pass: `list` holds a record for each, followed by the numbers that the records point to. So one program serves every
// file, and a phone's four gain maps cost one read and one write.

enum { LOOK_UP, POLYNOMIAL, GAIN_MAP, ADD_TO_ROWS, ADD_TO_COLUMNS, SCALE_ROWS, SCALE_COLUMNS, SUBTRACT_PATTERN };

// In the order of a record's numbers.
typedef struct {
    int kind;
    int left, top, right, bottom, column_pitch, row_pitch, first_channel, end_channel;
    int is_on_light;
    float limit;
    // Where its numbers start, and their shape. A plain list is one row of one plane.
    int data, columns, rows, planes;
    // Where the first number applies, and how many there are to a pixel, or for a table, to a unit.
    float first_x, first_y, density_x, density_y;
} Opcode;
#define RECORD 19

INLINE Opcode opcode_at(TABLE list, int index) {
#define NUMBER(field) list[index * RECORD + field]
    const Opcode op = {(int)NUMBER(0),  (int)NUMBER(1),  (int)NUMBER(2),  (int)NUMBER(3),  (int)NUMBER(4),
                       (int)NUMBER(5),  (int)NUMBER(6),  (int)NUMBER(7),  (int)NUMBER(8),  (int)NUMBER(9),
                       NUMBER(10),      (int)NUMBER(11), (int)NUMBER(12), (int)NUMBER(13), (int)NUMBER(14),
                       NUMBER(15),      NUMBER(16),      NUMBER(17),      NUMBER(18)};
    return op;
}

// Low enough that a product with any number from the file is finite.
#define MAX_VALUE 1e12f
#define COLORS (CHANNELS == 4 ? 3 : CHANNELS)

// Nearly every pitch is 1 or 2, which need no division.
INLINE int divided(int offset, int pitch) { return pitch <= 2 ? offset >> (pitch - 1) : offset / pitch; }

// A draft's pixel stands for a block, which always holds some of the lines that a pitch picks.
INLINE bool is_covered(int line, int first, int end, int pitch, bool is_draft) {
    return line >= first && line < end && (is_draft || divided(line - first, pitch) * pitch == line - first);
}
#define COVERS_COLUMN(op, place, is_draft) is_covered((place).x, op.left, op.right, op.column_pitch, is_draft)
#define COVERS_ROW(op, place, is_draft) is_covered((place).y, op.top, op.bottom, op.row_pitch, is_draft)

INLINE float gain_at(Opcode op, TABLE list, int2 place, int plane) {
    const float u = lower(higher(((float)place.x + 0.5f - op.first_x) * op.density_x, 0.0f), (float)(op.columns - 1));
    const float v = lower(higher(((float)place.y + 0.5f - op.first_y) * op.density_y, 0.0f), (float)(op.rows - 1));
    const int column = (int)u, row = (int)v;
    const int above = op.data + (row * op.columns + column) * op.planes + least(plane, op.planes - 1);
    const int below = above + (row + 1 < op.rows ? op.columns * op.planes : 0);
    const int right = column + 1 < op.columns ? op.planes : 0;
    const float above_gain = fma(u - (float)column, list[above + right] - list[above], list[above]);
    const float below_gain = fma(u - (float)column, list[below + right] - list[below], list[below]);
    return fma(v - (float)row, below_gain - above_gain, above_gain);
}

// Noise lies on both sides of black, so a curve is mirrored there. Cutting it off would lift the shadows.
INLINE float curved(Opcode op, TABLE list, float value) {
    const float size = fabs(value);
    const int last = op.columns - 1;
    float result;
    if (op.kind == LOOK_UP) {
        result = list[op.data + (int)lower(fma(size, op.density_x, 0.5f), (float)last)];
    } else {
        result = list[op.data + last];
        for (int i = last - 1; i >= 0; i--) result = bounded(fma(result, size, list[op.data + i]), MAX_VALUE);
    }
    return value < 0.0f ? 2.0f * list[op.data] - result : result;
}

INLINE float changed(Opcode op, TABLE list, float value, int2 place, int channel) {
    if (op.kind == GAIN_MAP) return value * gain_at(op, list, place, channel - op.first_channel);
    if (op.kind == LOOK_UP || op.kind == POLYNOMIAL) {
        // A curve ends at white. Demosaiced colours keep their light above that, and there it goes on in proportion.
        const float above = CHANNELS == 4 ? higher(value, 1.0f) : 1.0f;
        return curved(op, list, value / above) * above;
    }
    const int column = divided(place.x - op.left, op.column_pitch), row = divided(place.y - op.top, op.row_pitch);
    if (op.kind == SUBTRACT_PATTERN) {
        const int pixel = row % op.rows * op.columns + column % op.columns;
        return value - list[op.data + pixel * op.planes + least(channel, op.planes - 1)];
    }
    const int line = op.kind == ADD_TO_ROWS || op.kind == SCALE_ROWS ? row : column;
    const float number = list[op.data + least(line, op.columns - 1)];
    return op.kind == ADD_TO_ROWS || op.kind == ADD_TO_COLUMNS ? value + number : value * number;
}

// For a sample in the opcode's region. Of a draft's block, a pitch changes only a share.
INLINE float corrected(Opcode op, TABLE list, float stored, int2 place, int channel, float black, float range,
                       bool is_draft) {
    const float zero = op.is_on_light ? black : 0.0f, unit = op.is_on_light ? range : 1.0f;
    const float value = bounded((stored - zero) / unit, MAX_VALUE);
    const float result = bounded(changed(op, list, value, place, channel), op.limit);
    const float whole = bounded(fma(result, unit, zero), MAX_VALUE);
    return is_draft ? stored + (whole - stored) / ((float)op.column_pitch * (float)op.row_pitch) : whole;
}

INLINE float of_color(float4 v, int color) { return color == 0 ? v.x : color == 1 ? v.y : v.z; }

// Each pixel stands for `step` by `step` of the raster's, whose last is `last`. Only demosaiced colours have drafts.
#define IS_DRAFT (CHANNELS == 4 && step > 1)
#define PLACE(px, py) on_sensor(least(px * step + step / 2, last.x), least(py * step + step / 2, last.y), origin, axes)
#define COLOR(px, py, channel) (CHANNELS == 1 ? color_at(pattern, px, py) : channel)
#define RESULT(px, py, channel) out[INDEX(out, px, py) * CHANNELS + channel]

KERNEL opcodes(OUTPUT(float), INPUT(STORED, samples), TABLE list, int count, int2 origin, int4 axes, TABLE pattern,
               float4 black, float4 range, int step, int2 last) {
#if CPU
    // A row at a time through each opcode, which is then read once, and skips the rows that it does not cover.
    const int x_end = least(TILE_X + TILE_W, work.z), y_end = least(TILE_Y + TILE_H, work.w);
    for (int y = TILE_Y; y < y_end; y++) {
        for (int x = TILE_X; x < x_end; x++) {
            for (int channel = 0; channel < CHANNELS; channel++)
                RESULT(x, y, channel) = PART(samples, x, y, CHANNELS, channel);
        }
        for (int index = 0; index < count; index++) {
            const Opcode op = opcode_at(list, index);
            const bool is_sensors_row = axes.x != 0;
            const int2 start = PLACE(TILE_X, y);
            if (!(is_sensors_row ? COVERS_ROW(op, start, IS_DRAFT) : COVERS_COLUMN(op, start, IS_DRAFT))) continue;
            for (int x = TILE_X; x < x_end; x++) {
                const int2 place = PLACE(x, y);
                if (!(is_sensors_row ? COVERS_COLUMN(op, place, IS_DRAFT) : COVERS_ROW(op, place, IS_DRAFT))) continue;
                for (int channel = op.first_channel; channel < least(op.end_channel, COLORS); channel++) {
                    const int color = COLOR(x, y, channel);
                    RESULT(x, y, channel) = corrected(op, list, RESULT(x, y, channel), place, channel,
                                                      of_color(black, color), of_color(range, color), IS_DRAFT);
                }
            }
        }
    }
#else
    EACH_PIXEL(x, y) {
        const int2 place = PLACE(x, y);
        for (int channel = 0; channel < CHANNELS; channel++) {
            const int color = COLOR(x, y, channel);
            float value = PART(samples, x, y, CHANNELS, channel);
            for (int index = 0; index < count; index++) {
                const Opcode op = opcode_at(list, index);
                if (channel < op.first_channel || channel >= least(op.end_channel, COLORS)) continue;
                if (!COVERS_ROW(op, place, IS_DRAFT) || !COVERS_COLUMN(op, place, IS_DRAFT)) continue;
                value = corrected(op, list, value, place, channel, of_color(black, color), of_color(range, color),
                                  IS_DRAFT);
            }
            RESULT(x, y, channel) = value;
        }
    }
#endif
}
