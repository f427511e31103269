// Hysteresis by union-find, in a fixed number of launches however long an edge is.
//
// Candidates in one 2 x 2 block always touch, so the nodes are blocks. A cell is 32 x 32 blocks, aligned to the image.
//   cells  joins the blocks of each cell in local memory.
//   rims   copies out each cell's outermost blocks.
//   seams  joins those across the whole image. It alone needs all of it, at a sixth of a byte a pixel.
//   paint  draws the candidates whose set is the strong one.
// A set's root is its lowest node, and node 0 stands for "strong". A cell's rim is numbered before its inside, so a
// root is 0, or a rim slot if the set may yet meet a strong one in another cell, or beyond the rim if it cannot.

#define CELL 32
#define RIM_SLOTS 128
#define STRONG 0

// A block's word: a bit for each candidate pixel, and above those its root in the cell.
#define TOP_LEFT 1
#define TOP_RIGHT 2
#define BOTTOM_LEFT 4
#define BOTTOM_RIGHT 8
#define ROOT_SHIFT 4

INLINE int node_of(int x, int y) {
    if (y == 0) return 1 + x;
    if (y == CELL - 1) return 1 + CELL + x;
    if (x == 0) return 2 * CELL + y;
    if (x == CELL - 1) return 3 * CELL - 2 + y;
    return RIM_SLOTS + y * CELL + x;
}

#define LAST_RIM_SLOT (4 * CELL - 4)
INLINE int2 rim_block(int slot) {
    if (slot <= CELL) return (int2)(slot - 1, 0);
    if (slot <= 2 * CELL) return (int2)(slot - 1 - CELL, CELL - 1);
    if (slot <= 3 * CELL - 2) return (int2)(0, slot - 2 * CELL);
    return (int2)(CELL - 1, slot - 3 * CELL + 2);
}

// The four neighbours that come before a block: left, up-left, up, up-right.
#define NEIGHBOUR_X(n) ((n) < 2 ? -1 : (n) - 2)
#define NEIGHBOUR_Y(n) ((n) == 0 ? 0 : -1)
INLINE bool touches(int block, int neighbour, int n) {
    if (n == 0) return (block & (TOP_LEFT | BOTTOM_LEFT)) && (neighbour & (TOP_RIGHT | BOTTOM_RIGHT));
    if (n == 1) return (block & TOP_LEFT) && (neighbour & BOTTOM_RIGHT);
    if (n == 2) return (block & (TOP_LEFT | TOP_RIGHT)) && (neighbour & (BOTTOM_LEFT | BOTTOM_RIGHT));
    return (block & TOP_RIGHT) && (neighbour & BOTTOM_LEFT);
}

#if defined(CELLS) || defined(SEAMS)
#ifdef CELLS
#define FOREST volatile __local int *
#else
#define FOREST volatile __global int *
#endif

// Every access is atomic, and a parent only ever moves closer to the root, so any interleaving gives the same sets.
INLINE int find(FOREST parents, int node) {
    while (node != STRONG) {
        const int parent = atomic_or(parents + node, 0);
        if (parent == node || parent == STRONG) return parent;
        const int grandparent = atomic_or(parents + parent, 0);
        if (grandparent == parent) return parent;
        atomic_min(parents + node, grandparent);
        node = grandparent;
    }
    return STRONG;
}

INLINE void unite(FOREST parents, int a, int b) {
    for (;;) {
        a = find(parents, a);
        b = find(parents, b);
        if (a == b || atomic_cmpxchg(parents + most(a, b), most(a, b), least(a, b)) == most(a, b)) return;
    }
}
#endif

#ifdef CELLS
#define IS_STRONG 16
#define EACH_BLOCK(x, y) \
    for (int y = LOCAL_Y; y < CELL; y += GROUP_H) \
        for (int x = LOCAL_X; x < CELL; x += GROUP_W)

#if SQUARED
typedef uint magnitude;
#else
typedef ushort magnitude;
#endif

KERNEL canny_cells(OUTPUT(ushort), INPUT(magnitude, ridges), int low, int high) {
    __local int parents[RIM_SLOTS + CELL * CELL];
    __local uchar blocks[CELL][CELL];
    const int left = work.x / CELL * CELL + (int)get_group_id(0) * CELL;
    const int top = work.y / CELL * CELL + (int)get_group_id(1) * CELL;

    EACH_BLOCK(x, y) {
        int block = 0;
        UNROLL for (int corner = 0; corner < 4; corner++) {
            const int i = 2 * (left + x) + (corner & 1), j = 2 * (top + y) + (corner >> 1);
            const int m = i < ridges_box.z && j < ridges_box.w ? AT(ridges, i, j) : 0;
            block |= (m > low ? 1 << corner : 0) | (m > high ? IS_STRONG : 0);
        }
        blocks[y][x] = block;
        parents[node_of(x, y)] = block & IS_STRONG ? STRONG : node_of(x, y);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    EACH_BLOCK(x, y) {
        const int block = blocks[y][x];
        if (!block) continue;
        // Collected first, so that the work items of a warp go through `unite` together.
        int links = 0;
        UNROLL for (int n = 0; n < 4; n++) {
            const int i = x + NEIGHBOUR_X(n), j = y + NEIGHBOUR_Y(n);
            const int other = i >= 0 && i < CELL && j >= 0 ? blocks[j][i] : 0;
            links |= (touches(block, other, n) && !(block & other & IS_STRONG)) << n;
        }
        while (links) {
            const int n = 31 - clz(links);
            links ^= 1 << n;
            unite(parents, node_of(x, y), node_of(x + NEIGHBOUR_X(n), y + NEIGHBOUR_Y(n)));
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    EACH_BLOCK(x, y) {
        if (left + x < work.x || left + x >= work.z || top + y < work.y || top + y >= work.w) continue;
        const int pixels = blocks[y][x] & ~IS_STRONG;
        int root = pixels ? node_of(x, y) : STRONG;
        while (root != STRONG && parents[root] != root) root = parents[root];
        AT(out, left + x, top + y) = root < RIM_SLOTS ? pixels | root << ROOT_SHIFT : 0;
    }
}
#endif

#ifdef RIMS
// One row for each row of cells, and RIM_SLOTS words for each cell.
KERNEL canny_rims(OUTPUT(ushort), INPUT(ushort, cells)) {
    EACH_PIXEL(x, y) {
        const int slot = x % RIM_SLOTS;
        const int2 at = (int2)(x / RIM_SLOTS, y) * CELL + rim_block(slot);
        const bool exists = slot > 0 && slot <= LAST_RIM_SLOT && at.x < cells_box.z && at.y < cells_box.w;
        AT(out, x, y) = exists ? AT(cells, at.x, at.y) : 0;
    }
}
#endif

#ifdef SEAMS
// The output is laid out like the rims, and ends up holding each slot's root.
#define SEAM_PARAMS OUTPUT(int), INPUT(ushort, rims)
#define EACH_SLOT(x, y) \
    for (int y = TILE_Y + LOCAL_Y; y < least(TILE_Y + TILE_H, work.w); y += GROUP_H) \
        for (int x = TILE_X + LOCAL_X; x < least(TILE_X + TILE_W, work.z); x += GROUP_W)

INLINE int image_node(int word, int index) {
    return word >> ROOT_SHIFT == STRONG ? STRONG : index / RIM_SLOTS * RIM_SLOTS + (word >> ROOT_SHIFT);
}

KERNEL canny_seams_start(SEAM_PARAMS) {
    EACH_SLOT(x, y) { AT(out, x, y) = INDEX(out, x, y); }
}

KERNEL canny_seams_join(SEAM_PARAMS) {
    EACH_SLOT(x, y) {
        const int word = AT(rims, x, y);
        if (!word) continue;
        const int2 cell = (int2)(x / RIM_SLOTS, y), at = cell * CELL + rim_block(x % RIM_SLOTS);
        for (int n = 0; n < 4; n++) {
            const int i = at.x + NEIGHBOUR_X(n), j = at.y + NEIGHBOUR_Y(n);
            if (i < 0 || j < 0 || i / CELL * RIM_SLOTS >= rims_box.z) continue;
            if (i / CELL == cell.x && j / CELL == cell.y) continue;
            const int index = INDEX(rims, i / CELL * RIM_SLOTS + node_of(i % CELL, j % CELL), j / CELL);
            if (touches(word, rims[index], n))
                unite(out, image_node(word, INDEX(rims, x, y)), image_node(rims[index], index));
        }
    }
}

KERNEL canny_seams_settle(SEAM_PARAMS) {
    EACH_SLOT(x, y) {
        const int index = INDEX(out, x, y), word = AT(rims, x, y);
        if (word && image_node(word, index) == index) atomic_min(out + index, find(out, index));
    }
}
#endif

#ifdef PAINT
// `cover` is the share of a pixel that an edge fills, which is less than 1 in a draft. PAINT is 1 if the input shows.
KERNEL canny_paint(OUTPUT(float4), INPUT(ushort, cells), INPUT(int, roots),
#if PAINT
                   INPUT(float4, image),
#endif
                   float cover, int overlay) {
    EACH_PIXEL(x, y) {
        const int word = AT(cells, x >> 1, y >> 1), slot = word >> ROOT_SHIFT;
        bool edge = word >> ((y & 1) * 2 + (x & 1)) & 1;
        if (edge && slot != STRONG) edge = AT(roots, x / (2 * CELL) * RIM_SLOTS + slot, y / (2 * CELL)) == STRONG;
#if PAINT
        const float4 under = AT(image, x, y);
#else
        const float4 under = (float4)(0.0f, 0.0f, 0.0f, 1.0f);
#endif
        const float3 ground = overlay ? under.xyz : (float3)0.0f;
        AT(out, x, y) = (float4)(edge ? (1.0f - cover) * ground + cover : ground, under.w);
    }
}
#endif
