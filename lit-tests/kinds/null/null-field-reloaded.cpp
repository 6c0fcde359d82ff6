// A pointer member is dereferenced, then loaded again from the object and tested for null.
struct Renderer { int frames; bool dirty; };
void saveSettings(Renderer *r);
struct Viewer {
    int lastFrame;
    Renderer *renderer;
    void shutdown();
    void shutdown_fixed();
};

void Viewer::shutdown()
{
    lastFrame = renderer->frames; // cause
    if (renderer != nullptr) { // unstable: null-deref
        saveSettings(renderer);
        renderer = nullptr;
    }
}

void Viewer::shutdown_fixed()
{
    if (renderer != nullptr) {
        lastFrame = renderer->frames;
        saveSettings(renderer);
        renderer = nullptr;
    }
}

// RUN: %expect %s
