// Runs the point operations that the host has chained into FUSED_AT: one read and one write for the whole run.
KERNEL point(OUTPUT(SAMPLE) FUSED_PARAMS) {
    EACH_PIXEL(x, y) { STORE(x, y, FUSED_AT(x, y)); }
}
