#include "profile/runtime.h"

#include "base/memory.h"
#include "base/text.h"

#include <dwarf.h>
#include <gelf.h>
#include <string.h>

enum { MAX_NAME = 100 };

/* What a module has at an address, to the end of the segment. */
struct bytes {
    const unsigned char *at;
    size_t size;
};

bool is_runtime_entry(const char *function)
{
    static const char *const suffixes[] = {"<", "_v2", "_v3", "_ptsz", "_ptds", NULL};
    static const char *const names[] = {
#include "cuda_runtime_names.h"
    };
    if (!function || !starts_with(function, "cuda"))
        return false;
    size_t length = strcspn(function, "_<");
    if (function[length] && !starts_with_any(function + length, suffixes))
        return false;
    for (size_t i = 0; i < COUNT(names); i++)
        if (strncmp(names[i], function, length) == 0 && !names[i][length])
            return true;
    return false;
}

bool is_runtime_code(const char *function, const char *file)
{
    static const char *const inner[] = {"libcudart_static_", "__cuda", "cudart::", NULL};
    return is_runtime_entry(function) || (function && starts_with_any(function, inner)) ||
           (file && strcmp(basename(file), "cuda_runtime.h") == 0);
}

bool holds_text(Elf *elf, const char *text)
{
    size_t size = 0;
    const char *bytes = elf_rawfile(elf, &size);
    return bytes && memmem(bytes, size, text, strlen(text));
}

bool holds_static_runtime(Elf *elf)
{
    return holds_text(elf, "cudaErrorCudartUnloading") && holds_text(elf, "libcuda.so.1");
}

static struct bytes bytes_at(Elf *elf, uint64_t address)
{
    size_t size = 0;
    const unsigned char *file = (unsigned char *)elf_rawfile(elf, &size);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        uint64_t into = address - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && into < segment.p_filesz && segment.p_offset <= size &&
            segment.p_filesz <= size - segment.p_offset)
            return (struct bytes){file + segment.p_offset + into, segment.p_filesz - into};
    }
    return (struct bytes){0};
}

static int64_t int32_at(const unsigned char *bytes)
{
    int32_t number;
    memcpy(&number, bytes, sizeof number);
    return number;
}

/* The unwinder's index lists where each function starts, and stripping leaves it. */
static bool find_function(Elf *elf, uint64_t address, uint64_t *start, uint64_t *end)
{
    enum { ENCODING = 3, ENTRIES = 8, TABLE = 12, ENTRY_SIZE = 8 };
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        struct bytes index = bytes_at(elf, segment.p_vaddr);
        if (segment.p_type != PT_GNU_EH_FRAME || index.size < TABLE ||
            index.at[ENCODING] != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
            continue;
        size_t size = TABLE + (uint32_t)int32_at(index.at + ENTRIES) * (size_t)ENTRY_SIZE;
        *end = 0;
        for (size_t at = TABLE; at < size && size <= index.size; at += ENTRY_SIZE) {
            *start = *end;
            *end = segment.p_vaddr + int32_at(index.at + at);
            if (*end > address)
                return at > TABLE;
        }
    }
    return false;
}

/* Each public function hands its own name to NVIDIA's profilers. On x86-64 it loads that with
 * `lea name(%rip), %register`. */
const char *runtime_entry_at(Elf *elf, uint64_t address)
{
    enum { LEA = 0x8d, OPERAND_MASK = 0xc7, RIP_RELATIVE = 0x05, LEA_SIZE = 6 };
    uint64_t start, end;
    if (!find_function(elf, address, &start, &end))
        return NULL;
    struct bytes code = bytes_at(elf, start);
    for (size_t at = 0; at + LEA_SIZE <= end - start && at + LEA_SIZE <= code.size; at++) {
        if (code.at[at] != LEA || (code.at[at + 1] & OPERAND_MASK) != RIP_RELATIVE)
            continue;
        struct bytes name = bytes_at(elf, start + at + LEA_SIZE + int32_at(code.at + at + 2));
        if (name.size > MAX_NAME && memchr(name.at, 0, MAX_NAME) &&
            is_runtime_entry((const char *)name.at))
            return intern((const char *)name.at);
    }
    return NULL;
}
