/* The algorithms of the PTX benchmarks as plain scalar C. Each takes the kernel's arguments, one to a word. */

#include <stdint.h>

enum { TILE = 16, TERMS = 256 };

void matmul(const uintptr_t *args, uint32_t blocks) {
    const float *a = (const float *)args[0], *b = (const float *)args[1];
    float *c = (float *)args[2];
    uint32_t n = args[3], across = n / TILE;
    for (uint32_t block = 0; block < blocks; block++) {
        uint32_t row = block / across * TILE, column = block % across * TILE;
        float a_tile[TILE][TILE], b_tile[TILE][TILE], sums[TILE][TILE] = {0};
        for (uint32_t start = 0; start < n; start += TILE) {
            for (int y = 0; y < TILE; y++)
                for (int x = 0; x < TILE; x++) {
                    a_tile[y][x] = a[(row + y) * n + start + x];
                    b_tile[y][x] = b[(start + y) * n + column + x];
                }
            for (int y = 0; y < TILE; y++)
                for (int x = 0; x < TILE; x++)
                    for (int k = 0; k < TILE; k++)
                        sums[y][x] += a_tile[y][k] * b_tile[k][x];
        }
        for (int y = 0; y < TILE; y++)
            for (int x = 0; x < TILE; x++)
                c[(row + y) * n + column + x] = sums[y][x];
    }
}

void mandelbrot(const uintptr_t *args, uint32_t blocks) {
    uint32_t *image = (uint32_t *)args[0], width = args[1], height = args[2], most_steps = args[3];
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++) {
            float c_re = (float)x / width * 2.5f - 2, c_im = (float)y / height * 2.5f - 1.25f, re = 0, im = 0;
            uint32_t steps = 0;
            for (; steps < most_steps && re * re + im * im <= 4; steps++) {
                float next = re * re - im * im + c_re;
                im = re * im * 2 + c_im;
                re = next;
            }
            image[y * width + x] = steps;
        }
}

void block_sums(const uintptr_t *args, uint32_t blocks) {
    const uint32_t *numbers = (const uint32_t *)args[0];
    uint32_t *sums = (uint32_t *)args[1];
    for (uint32_t block = 0; block < blocks; block++) {
        uint32_t terms[TERMS];
        for (int i = 0; i < TERMS; i++)
            terms[i] = numbers[block * TERMS + i];
        for (int half = TERMS / 2; half > 0; half /= 2)
            for (int i = 0; i < half; i++)
                terms[i] += terms[i + half];
        sums[block] = terms[0];
    }
}

void stencil(const uintptr_t *args, uint32_t blocks) {
    const float *before = (const float *)args[0];
    float *after = (float *)args[1];
    uint32_t side = args[2];
    for (uint32_t y = 1; y < side - 1; y++)
        for (uint32_t x = 1; x < side - 1; x++) {
            const float *cell = before + y * side + x;
            after[y * side + x] = (cell[-1] + cell[1] + *(cell - side) + cell[side]) * 0.125f + *cell * 0.5f;
        }
}
