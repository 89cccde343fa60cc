#include "python.h"

#include "loader/objects.h"

/* Python's own objects stay opaque, so one build serves every version. */
// clang-format off
#define PYTHON_FUNCTIONS(X) \
    X(int, Py_IsInitialized, (void)) \
    X(void *, PyGILState_GetThisThreadState, (void)) \
    X(void *, PyErr_Occurred, (void)) \
    X(void, PyErr_Clear, (void)) \
    X(void *, PyThreadState_GetFrame, (void *thread)) \
    X(void *, PyFrame_GetBack, (void *frame)) \
    X(void *, PyFrame_GetCode, (void *frame)) \
    X(int, PyFrame_GetLineNumber, (void *frame)) \
    X(void *, PyObject_GetAttrString, (void *object, const char *name)) \
    X(const char *, PyUnicode_AsUTF8, (void *string)) \
    X(void, Py_DecRef, (void *object))
// clang-format on

struct python {
#define MEMBER(result, name, parameters) result(*name) parameters;
    PYTHON_FUNCTIONS(MEMBER)
    void *(*running_thread)(void);
    int (*disable_collector)(void), (*enable_collector)(void); /* from 3.10 */
};

static bool read_python(const struct object *object, void *argument)
{
    struct python *python = argument;
#define SYMBOL(name) object_symbol(object, name, UNVERSIONED)
#define READ(result, name, parameters)   \
    if (!(python->name = SYMBOL(#name))) \
        return false;
    PYTHON_FUNCTIONS(READ)
    python->disable_collector = SYMBOL("PyGC_Disable");
    python->enable_collector = SYMBOL("PyGC_Enable");
    python->running_thread = SYMBOL("PyThreadState_GetUnchecked"); /* its name from 3.13 */
    if (!python->running_thread)
        python->running_thread = SYMBOL("_PyThreadState_UncheckedGet");
    return python->running_thread;
}

/* The code object keeps the string alive, and the running frame keeps the code object. */
static const char *text_of(const struct python *python, void *code, const char *attribute)
{
    void *string = python->PyObject_GetAttrString(code, attribute);
    const char *text = string ? python->PyUnicode_AsUTF8(string) : NULL;
    python->Py_DecRef(string);
    python->PyErr_Clear(); /* a name that is not UTF-8 */
    return text ? text : "?";
}

static unsigned walk(const struct python *python, void *thread, struct python_frame *frames,
                     unsigned limit)
{
    unsigned depth = 0;
    void *frame = python->PyThreadState_GetFrame(thread);
    while (frame && depth < limit) {
        void *code = python->PyFrame_GetCode(frame);
        frames[depth].function = text_of(python, code, "co_name");
        frames[depth].file = text_of(python, code, "co_filename");
        frames[depth++].line = python->PyFrame_GetLineNumber(frame);
        void *back = python->PyFrame_GetBack(frame);
        python->Py_DecRef(code);
        python->Py_DecRef(frame);
        frame = back;
    }
    python->Py_DecRef(frame);
    python->PyErr_Clear();
    return depth;
}

unsigned python_stack(struct python_frame *frames, unsigned limit)
{
    struct python python;
    if (!object_find(read_python, &python, NULL) || !python.Py_IsInitialized())
        return 0;
    /* PyGILState_Check says yes to every thread once there are subinterpreters. */
    void *thread = python.PyGILState_GetThisThreadState();
    if (!thread || thread != python.running_thread() || python.PyErr_Occurred())
        return 0;
    /* Making a frame object could start a collection, and run finalizers inside a query. */
    bool collecting = python.disable_collector && python.disable_collector();
    unsigned depth = walk(&python, thread, frames, limit);
    if (collecting)
        python.enable_collector();
    return depth;
}
