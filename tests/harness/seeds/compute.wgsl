#define SIDE 8
#calcdefine CELLS (SIDE ** 2 + SCREEN_WIDTH) / 2
#storage cells array<atomic<u32>, CELLS>
#data table u32 1, 2, 3
#ifndef CELLS
const never = 1;
#endif
type Color = float4;
let LARGEST = bitcast<f32>(0x7f7fffffu);
#workgroup_count seed SIDE 1 1
#dispatch_once seed
@stage(compute) @workgroup_size(1) fn seed() { atomicStore(&cells[0], data.table[1]); }
#dispatch_count paint 2
@compute @workgroup_size(SIDE, SIDE) fn paint(@builtin(global_invocation_id) id: uint3) {
#assert id.x < 9999
    passStore(0, int2(id.xy), Color(time.elapsed));
    textureStore(screen, id.xy, passLoad(0, int2(mouse.pos), 0) * SIDE.0);
}
