/* The search for divisions must find this one. */
unsigned reduce(unsigned secret, unsigned q)
{
    return secret % q;
}
