struct device { int flags; int queued; };

int poll_device(struct device *dev)
{
    int flags = dev->flags;
    if (!dev)
        return -1;
    return flags;
}

int enqueue(struct device *dev, int count)
{
    if (count < 0 || dev->queued + count < dev->queued)
        return -1;
    return dev->queued += count;
}
