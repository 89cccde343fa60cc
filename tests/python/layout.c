/* Compares the library's layout with the headers of the Python that loads this file. */
#define Py_BUILD_CORE 1
#include <Python.h>
#include <frameobject.h>
#if PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#include <internal/pycore_runtime.h>
#endif
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#endif

#include "profile/python_layout.h"

static int differences;

static void compare(const char *name, size_t ours, size_t theirs)
{
    if (ours != theirs) {
        fprintf(stderr, "%s is %zu, not %zu\n", name, ours, theirs);
        differences++;
    }
}

#define SAME(ours, theirs) compare(#ours, ours, theirs)
#define FIELD(ours, type, field) SAME(layout->ours, offsetof(type, field))

static void compare_frames(const struct python_layout *layout)
{
#if PY_MINOR_VERSION <= 10
    FIELD(thread.frame, PyThreadState, frame);
    FIELD(frame.previous, PyFrameObject, f_back);
    FIELD(frame.code, PyFrameObject, f_code);
    FIELD(frame.instruction, PyFrameObject, f_lasti);
#elif PY_MINOR_VERSION <= 12
    FIELD(thread.cframe, PyThreadState, cframe);
    FIELD(thread.frame, _PyCFrame, current_frame);
    FIELD(frame.previous, _PyInterpreterFrame, previous);
    FIELD(frame.code, _PyInterpreterFrame, f_code);
    FIELD(frame.instruction, _PyInterpreterFrame, prev_instr);
#else
    FIELD(thread.frame, PyThreadState, current_frame);
    FIELD(frame.previous, _PyInterpreterFrame, previous);
    FIELD(frame.code, _PyInterpreterFrame, f_executable);
    FIELD(frame.instruction, _PyInterpreterFrame, instr_ptr);
#endif
#if PY_MINOR_VERSION >= 12
    FIELD(frame.owner, _PyInterpreterFrame, owner);
#endif
#if PY_MINOR_VERSION >= 14
    SAME(PYTHON_ENTRY_OWNER, FRAME_OWNED_BY_INTERPRETER);
    SAME(PYTHON_TAG_BITS & Py_TAG_BITS, Py_TAG_BITS);
#elif PY_MINOR_VERSION >= 12
    SAME(PYTHON_ENTRY_OWNER, FRAME_OWNED_BY_CSTACK);
#endif
}

static void compare_code(const struct python_layout *layout)
{
    FIELD(object_type, PyObject, ob_type);
    FIELD(type_name, PyTypeObject, tp_name);
    FIELD(code.file, PyCodeObject, co_filename);
    FIELD(code.name, PyCodeObject, co_name);
    FIELD(code.first_line, PyCodeObject, co_firstlineno);
    FIELD(bytes.size, PyVarObject, ob_size);
    FIELD(bytes.data, PyBytesObject, ob_sval);
#if PY_MINOR_VERSION == 9
    FIELD(code.line_table, PyCodeObject, co_lnotab);
#else
    FIELD(code.line_table, PyCodeObject, co_linetable);
#endif
#if PY_MINOR_VERSION >= 11
    FIELD(code.instructions, PyCodeObject, co_code_adaptive);
#endif
#if PY_MINOR_VERSION >= 14 && defined Py_GIL_DISABLED
    FIELD(frame.copy_index, _PyInterpreterFrame, tlbc_index);
    FIELD(code.copies, PyCodeObject, co_tlbc);
    SAME(PYTHON_FIRST_COPY, offsetof(_PyCodeArray, entries));
#else
    SAME(layout->frame.copy_index, 0);
#endif
}

static unsigned state_of(const struct python_layout *layout, PyASCIIObject string)
{
    unsigned state;
    memcpy(&state, &string.state, sizeof state);
    return state >> layout->string.kind_shift & (PYTHON_KIND | PYTHON_COMPACT | PYTHON_ASCII);
}

static void compare_strings(const struct python_layout *layout)
{
    FIELD(string.length, PyASCIIObject, length);
    FIELD(string.state, PyASCIIObject, state);
    FIELD(string.compact_size, PyUnicodeObject, data);
    SAME(layout->string.ascii_size, sizeof(PyASCIIObject));
    SAME(layout->string.compact_size, sizeof(PyCompactUnicodeObject));
    SAME(state_of(layout, (PyASCIIObject){.state.kind = 7}), PYTHON_KIND);
    SAME(state_of(layout, (PyASCIIObject){.state.compact = 1}), PYTHON_COMPACT);
    SAME(state_of(layout, (PyASCIIObject){.state.ascii = 1}), PYTHON_ASCII);
}

int count_differences(const void *runtime)
{
    struct python_layout layout;
    if (!python_layout_of(PY_VERSION_HEX, runtime, &layout))
        return -1;
    SAME(layout.minor, PY_MINOR_VERSION);
    compare_frames(&layout);
    compare_code(&layout);
    compare_strings(&layout);
    return differences;
}
