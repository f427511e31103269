// The peer for blur: NPP's row and column filters on 6000 x 4000 float RGBA, with radius 3 sigma.
// Prints each sigma and its median time in milliseconds.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <npp.h>

#define CHECK(call)                                            \
    if (const int status = (int)(call)) {                      \
        std::fprintf(stderr, "%s gave %d\n", #call, status);   \
        std::exit(1);                                          \
    }

static float *upload(const std::vector<float> &values) {
    float *buffer;
    CHECK(cudaMalloc(&buffer, values.size() * sizeof(float)));
    CHECK(cudaMemcpy(buffer, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice));
    return buffer;
}

int main() {
    const NppiSize size{6000, 4000};
    const int pitch = size.width * 4 * sizeof(float);
    std::vector<float> pixels(size_t(size.width) * size.height * 4);
    for (float &value : pixels) value = std::rand() / float(RAND_MAX);
    float *source = upload(pixels), *halfway = upload(pixels), *result = upload(pixels);

    cudaDeviceProp device;
    CHECK(cudaGetDeviceProperties(&device, 0));
    NppStreamContext context{};
    context.nMultiProcessorCount = device.multiProcessorCount;
    context.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
    context.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
    context.nSharedMemPerBlock = device.sharedMemPerBlock;
    context.nCudaDevAttrComputeCapabilityMajor = device.major;
    context.nCudaDevAttrComputeCapabilityMinor = device.minor;
    cudaEvent_t start, end;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&end));

    for (const int sigma : {2, 8, 32}) {
        const int radius = 3 * sigma, taps = 2 * radius + 1;
        std::vector<float> weights(taps), times(21);
        for (int i = -radius; i <= radius; i++) weights[i + radius] = std::exp(-0.5f * i * i / (sigma * sigma)) / (2.5066f * sigma);
        const float *kernel = upload(weights);
        for (float &time : times) {
            CHECK(cudaEventRecord(start));
            CHECK(nppiFilterRowBorder_32f_C4R_Ctx(source, pitch, size, {0, 0}, halfway, pitch, size, kernel, taps, radius,
                                                  NPP_BORDER_REPLICATE, context));
            CHECK(nppiFilterColumnBorder_32f_C4R_Ctx(halfway, pitch, size, {0, 0}, result, pitch, size, kernel, taps,
                                                     radius, NPP_BORDER_REPLICATE, context));
            CHECK(cudaEventRecord(end));
            CHECK(cudaEventSynchronize(end));
            CHECK(cudaEventElapsedTime(&time, start, end));
        }
        std::sort(times.begin(), times.end());
        std::printf("%d %f\n", sigma, times[times.size() / 2]);
    }
}
