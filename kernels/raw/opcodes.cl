// The DNG opcodes that change each sample on its own, as section 7 of the specification defines them. A whole run of
// them is one pass: `list` holds a record for each, followed by the numbers that the records point to. So one program
// serves every file, and a phone's four gain maps cost one read and one write.

// The fields of a record.
#define KIND 0
#define LEFT 1
#define TOP 2
#define RIGHT 3
#define BOTTOM 4
#define COLUMN_PITCH 5
#define ROW_PITCH 6
#define FIRST_CHANNEL 7
#define END_CHANNEL 8
#define IS_ON_LIGHT 9
#define LIMIT 10
#define DATA 11
// The shape of its numbers. A plain list is one row of one plane.
#define COLUMNS 12
#define ROWS 13
#define PLANES 14
// Where the first number applies, and how many there are to a pixel, or for a table, to a unit.
#define FIRST_X 15
#define FIRST_Y 16
#define DENSITY_X 17
#define DENSITY_Y 18
#define RECORD 19

#define LOOK_UP 0
#define POLYNOMIAL 1
#define GAIN_MAP 2
#define ADD_TO_ROWS 3
#define ADD_TO_COLUMNS 4
#define SCALE_ROWS 5
#define SCALE_COLUMNS 6
#define SUBTRACT_PATTERN 7

// Low enough that a product with any number from the file is finite.
#define MAX_VALUE 1e12f
#define FIELD(name) list[record + name]
#define INT_FIELD(name) ((int)list[record + name])

// Nearly every pitch is 1 or 2, which need no division.
INLINE int divided(int offset, int pitch) { return pitch <= 2 ? offset >> (pitch - 1) : offset / pitch; }

INLINE float gain_at(TABLE list, int record, int2 place, int plane) {
    const int columns = INT_FIELD(COLUMNS), rows = INT_FIELD(ROWS), planes = INT_FIELD(PLANES);
    const float across = ((float)place.x + 0.5f - FIELD(FIRST_X)) * FIELD(DENSITY_X);
    const float down = ((float)place.y + 0.5f - FIELD(FIRST_Y)) * FIELD(DENSITY_Y);
    const float u = lower(higher(across, 0.0f), (float)(columns - 1));
    const float v = lower(higher(down, 0.0f), (float)(rows - 1));
    const int column = (int)u, row = (int)v;
    const int first = INT_FIELD(DATA) + (row * columns + column) * planes + least(plane, planes - 1);
    const int right = column + 1 < columns ? planes : 0, below = row + 1 < rows ? columns * planes : 0;
    const float above_gain = fma(u - (float)column, list[first + right] - list[first], list[first]);
    const float below_gain =
        fma(u - (float)column, list[first + below + right] - list[first + below], list[first + below]);
    return fma(v - (float)row, below_gain - above_gain, above_gain);
}

// Noise lies on both sides of black. A curve is mirrored there, as Adobe's converter expects of the files it writes.
INLINE float curved(TABLE list, int record, float value) {
    const int data = INT_FIELD(DATA), last = INT_FIELD(COLUMNS) - 1;
    const float size = fabs(value);
    float result;
    if (INT_FIELD(KIND) == LOOK_UP) {
        result = list[data + (int)lower(fma(size, FIELD(DENSITY_X), 0.5f), (float)last)];
    } else {
        result = list[data + last];
        for (int i = last - 1; i >= 0; i--) result = bounded(fma(result, size, list[data + i]), MAX_VALUE);
    }
    return value < 0.0f ? 2.0f * list[data] - result : result;
}

// `column` and `row` count those of the record's region.
INLINE float changed(TABLE list, int record, float value, int2 place, int column, int row, int channel) {
    const int kind = INT_FIELD(KIND), data = INT_FIELD(DATA), columns = INT_FIELD(COLUMNS);
    if (kind == GAIN_MAP) return value * gain_at(list, record, place, channel - INT_FIELD(FIRST_CHANNEL));
    if (kind == LOOK_UP || kind == POLYNOMIAL) {
        // A curve ends at white. Where light is kept above that, it goes on in proportion.
        const float above = CHANNELS == 4 ? higher(value, 1.0f) : 1.0f;
        return curved(list, record, value / above) * above;
    }
    if (kind == SUBTRACT_PATTERN) {
        const int planes = INT_FIELD(PLANES), pixel = row % INT_FIELD(ROWS) * columns + column % columns;
        return value - list[data + pixel * planes + least(channel, planes - 1)];
    }
    const float number = list[data + least(kind == ADD_TO_ROWS || kind == SCALE_ROWS ? row : column, columns - 1)];
    return kind == ADD_TO_ROWS || kind == ADD_TO_COLUMNS ? value + number : value * number;
}

// One sample through the whole list. In a draft it stands for a block, of which a pitch changes only a share.
INLINE float corrected(float stored, TABLE list, int count, int2 place, int channel, float black, float range,
                       int is_draft) {
    for (int record = 0; record < count * RECORD; record += RECORD) {
        const int x = place.x - INT_FIELD(LEFT), y = place.y - INT_FIELD(TOP);
        const int column_pitch = INT_FIELD(COLUMN_PITCH), row_pitch = INT_FIELD(ROW_PITCH);
        if (x < 0 || y < 0 || place.x >= INT_FIELD(RIGHT) || place.y >= INT_FIELD(BOTTOM)) continue;
        const int column = divided(x, column_pitch), row = divided(y, row_pitch);
        if (!is_draft && (column * column_pitch != x || row * row_pitch != y)) continue;
        if (channel < INT_FIELD(FIRST_CHANNEL) || channel >= INT_FIELD(END_CHANNEL)) continue;

        const float zero = INT_FIELD(IS_ON_LIGHT) ? black : 0.0f, unit = INT_FIELD(IS_ON_LIGHT) ? range : 1.0f;
        const float value = bounded(bounded(stored - zero, MAX_VALUE) / unit, MAX_VALUE);
        const float result = bounded(changed(list, record, value, place, column, row, channel), FIELD(LIMIT));
        const float whole = bounded(fma(result, unit, zero), MAX_VALUE);
        stored = is_draft ? stored + (whole - stored) / (FIELD(COLUMN_PITCH) * FIELD(ROW_PITCH)) : whole;
    }
    return stored;
}

INLINE float of_color(float4 v, int color) { return color == 0 ? v.x : color == 1 ? v.y : v.z; }

// Each pixel stands for `step` by `step` of the raster's, whose last is `last`.
KERNEL opcodes(OUTPUT(float), INPUT(STORED, samples), TABLE list, int count, int2 origin, int4 axes, TABLE pattern,
               float4 black, float4 range, int step, int2 last) {
    EACH_SAMPLE(x, y) {
        const int2 place = on_sensor(least(x * step + step / 2, last.x), least(y * step + step / 2, last.y), origin, axes);
        for (int channel = 0; channel < least(CHANNELS, 3); channel++) {
            const int color = CHANNELS == 1 ? filter_color(pattern, x, y) : channel;
            out[INDEX(out, x, y) * CHANNELS + channel] =
                corrected(PART(samples, x, y, CHANNELS, channel), list, count, place, channel, of_color(black, color),
                          of_color(range, color), step > 1);
        }
        if (CHANNELS == 4) out[INDEX(out, x, y) * CHANNELS + 3] = 1.0f;
    }
}
